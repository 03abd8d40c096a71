#include "format/output_file.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"

namespace jitscope::format {

namespace fs = std::filesystem;

OutputFile::OutputFile(std::string path) : name_(std::move(path)) {
  struct stat status {};
  const bool exists = stat(name_.c_str(), &status) == 0;
  // A file without a name, reached through /proc/self/fd, cannot be replaced either.
  if (exists && (!S_ISREG(status.st_mode) || status.st_nlink == 0)) {
    file_ = Descriptor(open(name_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
    if (!file_) fail();
    return;
  }
  if (exists ? access(name_.c_str(), W_OK) != 0 : errno != ENOENT || fs::path(name_).filename().empty())
    fail();
  replaces_ = exists && status.st_size > 0;

  std::error_code error;
  target_ = fs::weakly_canonical(name_, error);
  if (error) target_ = name_;
  std::string temporary = fs::path(target_).replace_filename(".jitscope-XXXXXX");
  file_ = Descriptor(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file_) fail();
  temporary_ = std::move(temporary);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::fail() const { throw Error(fmt::format("cannot write {}: {}", name_, errno_text())); }

void OutputFile::write(std::string_view bytes) {
  if (!write_all(file_.get(), bytes)) fail();
  size_ += bytes.size();
}

void OutputFile::publish(Earlier earlier) {
  if (temporary_.empty()) return;
  if (replaces_ && earlier == Earlier::keep_as_old) {
    if (std::rename(target_.c_str(), (target_ + ".old").c_str()) != 0 && errno != ENOENT) fail();
  }
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

Descriptor OutputFile::duplicate() const {
  Descriptor copy(fcntl(file_.get(), F_DUPFD_CLOEXEC, 0));
  if (!copy) fail();
  return copy;
}

void OutputFile::close() {
  if (file_ && ::close(file_.release()) != 0) fail();
}

}  // namespace jitscope::format
