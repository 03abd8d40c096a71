#include "recorder/output/output_lock.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "format/crc32.h"

namespace jitscope::recorder {

namespace fs = std::filesystem;

// The file cannot carry the lock: it is made late and replaced, and a series has many. A lock file would be
// left behind by SIGKILL. So the lock is on one byte of the folder, which the name picks.
OutputLock::OutputLock(const std::string& output) {
  std::error_code error;
  const fs::path path = fs::weakly_canonical(fs::current_path(error) / output, error);
  // A pipe without a name has no folder, and a device such as /dev/null is for all to share.
  if (error || fs::is_character_file(path, error)) return;
  folder_ = Descriptor(open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));

  // A folder takes only shared locks, so we take one and then ask whether anyone else has one too.
  struct flock lock {
    .l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = format::crc32(path.filename().native()), .l_len = 1
  };
  if (!folder_ || fcntl(folder_.get(), F_OFD_SETLK, &lock) != 0) return;
  lock.l_type = F_WRLCK;
  if (fcntl(folder_.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK) {
    throw Error(
        fmt::format("another `jitscope record` is writing {}; wait for it, or give -o another name", output));
  }
}

}  // namespace jitscope::recorder
