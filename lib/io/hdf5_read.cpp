#include <memory>
#include <utility>
#include <vector>

#include "io/hdf5.hpp"
#include "io/hdf5_handle.hpp"
#include "io/seal.hpp"
#include "parallel/errors.hpp"

namespace barron {
namespace {

using hdf5::checked;
using hdf5::Handle;

constexpr int kDeepestGroup = 32;
/// Numbers that a byte of the file may expand to: room for a copy compressed by h5repack.
constexpr double kMostExpansion = 64;

template <class Number>
Number read_number(hid_t attribute) {
  Number number{};
  checked(H5Aread(attribute, hdf5::native_type<Number>(), &number));
  return number;
}

std::string read_text(hid_t attribute, hid_t type) {
  char* characters = nullptr;
  checked(H5Aread(attribute, type, static_cast<void*>(&characters)));
  const std::unique_ptr<char, decltype(&H5free_memory)> owner(characters, H5free_memory);
  return characters == nullptr ? "" : characters;
}

void read_attribute(hid_t group, const std::string& name, Record& record) {
  const Handle attribute(H5Aopen(group, name.c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_type(Handle(H5Aget_space(attribute))) != H5S_SCALAR) return;
  const Handle type(H5Aget_type(attribute));
  if (H5Tget_class(type) == H5T_INTEGER) record.set(name, read_number<std::int64_t>(attribute));
  if (H5Tget_class(type) == H5T_FLOAT) record.set(name, read_number<double>(attribute));
  if (H5Tis_variable_str(type) > 0) record.set(name, read_text(attribute, type));
}

std::vector<std::string> attribute_names(hid_t group) {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5A_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  checked(H5Aiterate2(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &names));
  return names;
}

/// Without soft and external links, which could lead to other files.
std::vector<std::string> member_names(hid_t group) {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t* link, void* list) {
    if (link->type == H5L_TYPE_HARD) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    }
    return herr_t{0};
  };
  checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &names));
  return names;
}

/// Reads groups, as long as their contents are in proportion to the file.
class Reader {
 public:
  explicit Reader(std::size_t bytes) : room_(kMostExpansion * static_cast<double>(bytes)) {}

  Record read_group(hid_t group, int depth) {
    if (depth > kDeepestGroup) throw InputError("its groups are nested too deeply");
    Record record;
    for (const auto& name : attribute_names(group)) read_attribute(group, name, record);
    for (const auto& name : member_names(group)) {
      constexpr double kRoomForMember = 16 * kMostExpansion;
      take(kRoomForMember);
      const Handle member(H5Oopen(group, name.c_str(), H5P_DEFAULT));
      if (H5Iget_type(member) == H5I_GROUP) record.set_child(name, read_group(member, depth + 1));
      if (H5Iget_type(member) != H5I_DATASET) continue;
      const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(member)));
      if (kind == H5T_INTEGER) record.set(name, read_array<std::int64_t>(member));
      if (kind == H5T_FLOAT) record.set(name, read_array<double>(member));
    }
    return record;
  }

 private:
  void take(double numbers) {
    room_ -= numbers;
    if (room_ < 0) throw InputError("it claims to hold more than its size allows");
  }

  template <class Number>
  Array<Number> read_array(hid_t dataset) {
    const Handle space(H5Dget_space(dataset));
    std::vector<hsize_t> shape(
        static_cast<std::size_t>(checked(H5Sget_simple_extent_ndims(space))));
    checked(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
    double count = 1;
    for (const hsize_t length : shape) count *= static_cast<double>(length);
    take(count);
    Array<Number> array{{std::from_range, shape},
                        std::vector<Number>(static_cast<std::size_t>(count))};
    if (count > 0) {
      checked(H5Dread(dataset, hdf5::native_type<Number>(), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                      array.values.data()));
    }
    return array;
  }

  double room_;
};

}  // namespace

Record from_hdf5(std::string image) {
  if (!unseal(image)) throw InputError("it is damaged: its checksum does not match");
  try {
    const hdf5::ImageFile file(image);
    // Bytes past the end are what is left of a seal.
    if (file.length() != image.size()) throw hdf5::Failure();
    return Reader(image.size()).read_group(Handle(H5Gopen2(file, "/", H5P_DEFAULT)), 0);
  } catch (const hdf5::Failure&) {
    throw InputError("it is damaged or cut short");
  }
}

}  // namespace barron
