#pragma once

#include <hdf5.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace barron::hdf5 {

class Failure : public std::runtime_error {
 public:
  Failure() : std::runtime_error("the HDF5 library reported an error") {}
};

/// Passes on an HDF5 call's result, unless it signals failure.
template <class Status>
Status checked(Status status) {
  if (status < 0) throw Failure();
  return status;
}

/// Owns an HDF5 identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  ~Handle() { H5Idec_ref(id_); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

template <class T>
[[nodiscard]] hid_t native_type() {
  return std::is_same_v<T, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64;
}

/// Access to a file that lives in memory, with HDF5's own error messages turned off.
class MemoryAccess : public Handle {
 public:
  MemoryAccess() : Handle(H5Pcreate(H5P_FILE_ACCESS)) {
    constexpr std::size_t kGrowthBytes = 1U << 18U;
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    checked(H5Pset_fapl_core(*this, kGrowthBytes, /*backing_store=*/false));
  }
};

/// HDF5 wants a name for a file in memory, and that no file on disk has it.
inline constexpr const char* kNoFile = "/dev/null/barron";

/// A file opened for reading from its bytes.
class ImageFile : public Handle {
 public:
  explicit ImageFile(std::string& image) : Handle(open(image)) {}

  /// Where its HDF5 data end.
  [[nodiscard]] std::size_t length() const {
    return static_cast<std::size_t>(checked(H5Fget_file_image(*this, nullptr, 0)));
  }

 private:
  static hid_t open(std::string& image) {
    const MemoryAccess access;
    checked(H5PLset_loading_state(0));  // A file must not make HDF5 load a filter's code.
    checked(H5Pset_file_image(access, image.data(), image.size()));
    return H5Fopen(kNoFile, H5F_ACC_RDONLY, access);
  }
};

}  // namespace barron::hdf5
