#include "recorder/target/preload_path.h"

#include <fmt/core.h>

#include "base/error.h"

namespace jitscope::recorder {

PreloadPath::PreloadPath(const std::filesystem::path& preload) : text_(preload) {
  if (text_.find_first_of(" :$") == std::string::npos) return;
  folder_ = Descriptor(open(preload.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!folder_) throw Error(fmt::format("cannot open {}: {}", preload.parent_path().string(), errno_text()));
  text_ = fmt::format("/proc/{}/fd/{}/{}", getpid(), folder_.get(), preload.filename().string());
}

}  // namespace jitscope::recorder
