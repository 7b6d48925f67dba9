#pragma once

#include <stdexcept>

namespace barron {

/// Something the user gave is wrong. The message names the option or file at fault.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace barron
