#include "symbols/program_files.h"

#include <algorithm>

namespace jitscope::symbols {
namespace {

FileOpener confined_opener;

}  // namespace

Descriptor open_program_file(const std::string& path, int flags) {
  if (confined_opener) return confined_opener(path, flags);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  errno = EINVAL;
  if (!S_ISREG(status.st_mode)) return {};
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags));
}

std::optional<struct stat> stat_program_file(const std::string& path) {
  struct stat status {};
  const Descriptor file = open_program_file(path);
  return file && fstat(file.get(), &status) == 0 ? std::optional(status) : std::nullopt;
}

std::optional<std::string> read_program_file(const std::string& path, uint64_t max_size) {
  struct stat status {};
  const Descriptor file = open_program_file(path);
  if (!file || fstat(file.get(), &status) != 0) return std::nullopt;
  errno = EFBIG;
  if (static_cast<uint64_t>(status.st_size) > max_size) return std::nullopt;
  std::string content(status.st_size, '\0');
  for (size_t at = 0; at < content.size();) {
    const ssize_t size = read(file.get(), &content[at], content.size() - at);
    if (size < 0 && errno != EINTR) return std::nullopt;
    if (size == 0) content.resize(at);
    at += std::max<ssize_t>(size, 0);
  }
  return content;
}

void confine_program_files(FileOpener opener) { confined_opener = std::move(opener); }

bool are_program_files_confined() { return static_cast<bool>(confined_opener); }

}  // namespace jitscope::symbols
