#pragma once

// One target for each parser. It may refuse its input with an Error; any other way to stop is a finding.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"

namespace jitscope::fuzz {

using Use = std::function<void(std::string_view input)>;

struct Target {
  std::string name;       // Its folder in cases/ has its seeds and its findings.
  std::vector<Use> uses;  // A fuzzer picks one by the input, and a replay goes through them all.
};

std::vector<Target> javascript_targets();
std::vector<Target> report_targets();
std::vector<Target> symbol_targets();

// Exits if there is none.
Target find_target(std::string_view name);

void run(const Use& use, std::string_view input);

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content);

  std::string path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

 private:
  Descriptor file_;
};

}  // namespace jitscope::fuzz
