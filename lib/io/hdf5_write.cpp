#include <vector>

#include "io/hdf5.hpp"
#include "io/hdf5_handle.hpp"
#include "io/seal.hpp"

namespace barron {
namespace {

using hdf5::checked;
using hdf5::Handle;

void write_attribute(hid_t group, const std::string& name, hid_t type, const void* value) {
  const Handle space(H5Screate(H5S_SCALAR));
  const Handle attribute(H5Acreate2(group, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute, type, value));
}

template <class Number>
void write_value(hid_t group, const std::string& name, const Number& number) {
  write_attribute(group, name, hdf5::native_type<Number>(), &number);
}

/// As variable-length UTF-8, which h5py reads as str.
void write_value(hid_t group, const std::string& name, const std::string& text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, H5T_VARIABLE));
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  const char* characters = text.c_str();
  write_attribute(group, name, type, static_cast<const void*>(&characters));
}

template <class Number>
void write_value(hid_t group, const std::string& name, const Array<Number>& array) {
  const std::vector<hsize_t> shape(std::from_range, array.shape);
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  const hid_t type = hdf5::native_type<Number>();
  const Handle dataset(
      H5Dcreate2(group, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  if (array.values.empty()) return;
  checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, array.values.data()));
}

void write_group(hid_t group, const Record& record) {
  for (const auto& entry : record.values()) {
    std::visit([&](const auto& value) { write_value(group, entry.first, value); }, entry.second);
  }
  for (const auto& [name, child] : record.children()) {
    write_group(Handle(H5Gcreate2(group, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)),
                child);
  }
}

/// Makes `image` the memory of the file, so that it outlives closing. H5Fget_file_image copies an
/// open file, and in HDF5 1.10 leaves the copy's first checksum wrong.
void hold_file_in(std::string& image, hid_t access) {
  H5FD_file_image_callbacks_t callbacks{};
  callbacks.udata = &image;
  callbacks.udata_copy = [](void* bytes) { return bytes; };
  callbacks.udata_free = [](void*) { return herr_t{0}; };
  callbacks.image_free = [](void*, H5FD_file_image_op_t, void*) { return herr_t{0}; };
  callbacks.image_realloc = [](void*, std::size_t size, H5FD_file_image_op_t,
                               void* bytes) -> void* {
    static_cast<std::string*>(bytes)->resize(size);
    return static_cast<std::string*>(bytes)->data();
  };
  checked(H5Pset_file_image_callbacks(access, &callbacks));
}

void write_file(const Record& record, std::string& image) {
  const hdf5::MemoryAccess access;
  hold_file_in(image, access);
  // The oldest format whose structure has checksums.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  const Handle file(H5Fcreate(hdf5::kNoFile, H5F_ACC_TRUNC, H5P_DEFAULT, access));
  write_group(file, record);
}

}  // namespace

std::string to_hdf5(const Record& record) {
  std::string image;
  write_file(record, image);
  image.resize(hdf5::ImageFile(image).length());
  seal(image);
  return image;
}

}  // namespace barron
