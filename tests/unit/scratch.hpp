#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "parallel/communicator.hpp"

namespace barron {

/// An empty folder that all ranks share, removed at the end of the test.
class Scratch {
 public:
  Scratch() : folder_(std::filesystem::temp_directory_path() / "barron-test-XXXXXX") {
    if (ranks_.rank() == 0) folder_ = mkdtemp(folder_.data());
    ranks_.broadcast(folder_, 0);
  }
  ~Scratch() {
    MPI_Barrier(ranks_.handle());
    if (ranks_.rank() == 0) std::filesystem::remove_all(folder_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::filesystem::path shared(const std::string& name) const {
    return std::filesystem::path(folder_) / name;
  }
  /// A name that differs between ranks.
  [[nodiscard]] std::filesystem::path own(const std::string& name) const {
    return shared(std::to_string(ranks_.rank()) + name);
  }

 private:
  Communicator ranks_ = Communicator::world();
  std::string folder_;
};

}  // namespace barron
