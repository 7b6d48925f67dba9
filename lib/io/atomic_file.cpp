#include "io/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <string>
#include <system_error>

namespace barron {
namespace {

namespace fs = std::filesystem;

template <class Status>
Status check_errno(Status status) {
  if (status < 0) throw std::system_error(errno, std::generic_category());
  return status;
}

/// Through symbolic links, so that a link to a scratch disk stays one.
fs::path resolved(const fs::path& path) {
  return fs::weakly_canonical(fs::absolute(path));
}

std::string partial_prefix(const fs::path& target) {
  return "." + target.filename().string() + ".partial-";
}

/// A new file beside its target, which disappears unless it is published.
class PartialFile {
 public:
  explicit PartialFile(const fs::path& target)
      : target_(resolved(target)),
        path_(target_.parent_path() /
              (partial_prefix(target_) + std::to_string(std::random_device()()))),
        descriptor_(
            check_errno(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666))) {}
  ~PartialFile() {
    close(descriptor_);
    unlink(path_.c_str());
  }
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;

  void append(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
      if (written < 0 && errno == EINTR) continue;
      bytes.remove_prefix(static_cast<std::size_t>(check_errno(written)));
    }
  }

  void publish(Existing existing) const {
    struct stat old{};
    if (stat(target_.c_str(), &old) == 0) fchmod(descriptor_, old.st_mode);
    check_errno(fsync(descriptor_));
    // Unlike rename, link fails if another job has taken the name in the meantime.
    if (existing == Existing::kRefuse && link(path_.c_str(), target_.c_str()) != 0 &&
        errno == EEXIST) {
      throw std::system_error(errno, std::generic_category());
    }
    check_errno(rename(path_.c_str(), target_.c_str()));
  }

 private:
  fs::path target_;
  fs::path path_;
  int descriptor_;
};

}  // namespace

void write_atomically(const fs::path& path, std::string_view bytes, Existing existing) {
  stream_atomically(path, existing, [&](const AppendBytes& append) { append(bytes); });
}

void stream_atomically(const fs::path& path, Existing existing,
                       const std::function<void(const AppendBytes&)>& produce) {
  const PartialFile file(path);
  produce([&](std::string_view bytes) { file.append(bytes); });
  file.publish(existing);
}

void prepare_to_write(const fs::path& path) {
  const fs::path target = resolved(path);
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(target.parent_path(), ignored)) {
    if (entry.path().filename().string().starts_with(partial_prefix(target))) {
      fs::remove(entry.path(), ignored);
    }
  }
  PartialFile(target).append("probe");
}

}  // namespace barron
