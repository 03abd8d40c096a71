#include "dotnet/clr/runtime.h"

#include <dlfcn.h>
#include <link.h>

#include <sstream>

#include "common/mapped_file.h"
#include "injection/fault_masks.h"

namespace jitscope::dotnet {

Runtime::Runtime(void* handle) : library(handle) {
  dl_find_object object{};
  if (_dl_find_object(dlsym(library, "MetaDataGetDispenser"), &object) != 0) return;
  start = reinterpret_cast<uint64_t>(object.dlfo_map_start);
  end = reinterpret_cast<uint64_t>(object.dlfo_map_end);
  const std::string name = object.dlfo_link_map->l_name;
  const std::string path = name.empty() ? "/proc/self/exe" : name;
  folder = path.substr(0, path.rfind('/') + 1);

  // The file's version is in its data, as in 8.0.1525.16413. The third number ends with the year.
  constexpr std::string_view kMark = "@(#)Version ";
  const runtimes::MappedFile file(path);
  const size_t place = file.bytes().rfind(kMark);
  if (place == std::string_view::npos) return;
  std::istringstream text(std::string(file.bytes().substr(place + kMark.size(), 32)));
  unsigned minor = 0;
  unsigned patch = 0;
  char dot = 0;
  // The files of .NET Core 3.1 and earlier are numbered 4.
  if (text >> major >> dot >> minor >> dot >> patch && major > 4)
    version = std::to_string(major) + '.' + std::to_string(minor) + '.' + std::to_string(patch / 100);
}

void Runtime::guard_fault_handler() const {
  const auto change_mask = +[](int how, const sigset_t* set, sigset_t* previous) {
    sigset_t copy;
    return pthread_sigmask(how, unblocking_samples(how, set, &copy), previous);
  };
  struct sigaction action {};
  if (sigaction(SIGSEGV, nullptr, &action) != 0 || !block_samples_in(&action)) return;
  replace_import("pthread_sigmask", change_mask);
  sigaction(SIGSEGV, &action, nullptr);
}

}  // namespace jitscope::dotnet
