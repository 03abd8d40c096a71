#include "targets.h"

#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>

#include "base/error.h"

namespace jitscope::fuzz {

Target find_target(std::string_view name) {
  std::string names;
  for (const auto& group : {javascript_targets(), report_targets(), symbol_targets()}) {
    for (const Target& target : group) {
      if (target.name == name) return target;
      names += ' ' + target.name;
    }
  }
  std::fprintf(stderr, "the targets are:%s\n", names.c_str());
  std::exit(2);
}

void run(const Use& use, std::string_view input) {
  try {
    use(input);
  } catch (const Error&) {
    // A refusal.
  }
}

MemoryFile::MemoryFile(std::string_view content) : file_(memfd_create("input", MFD_CLOEXEC)) {
  if (!file_ || !write_all(file_.get(), content)) std::abort();
}

}  // namespace jitscope::fuzz
