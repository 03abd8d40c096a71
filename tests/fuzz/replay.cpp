// Runs each file of a folder through every use of the target that the folder is named after.

#include <cstdio>
#include <filesystem>

#include "targets.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::filesystem::path folder = argv[1];
  const jitscope::fuzz::Target target = jitscope::fuzz::find_target(folder.filename().string());
  size_t files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::fprintf(stderr, "== %s\n", entry.path().c_str());
    const std::string content = jitscope::read_file(entry.path()).value();
    // A string has room behind its end, where a sanitizer would see no fault.
    const std::vector<char> input(content.begin(), content.end());
    for (const jitscope::fuzz::Use& use : target.uses) jitscope::fuzz::run(use, {input.data(), input.size()});
    ++files;
  }
  return files > 0 ? 0 : 1;
}
