#include "v8/engine/command_line.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <vector>

namespace jitscope::v8 {
namespace {

// Such as /usr/bin/npm, npm-cli.js and yarn-1.22.0.cjs.
bool is_package_manager_script(std::string_view path) {
  constexpr std::array<std::string_view, 7> kNames = {"npm",  "npx",  "yarn",    "yarnpkg",
                                                      "pnpm", "pnpx", "corepack"};
  std::string_view name = path.substr(path.rfind('/') + 1);
  for (const std::string_view ending : {".js", ".cjs", ".mjs", "-cli"}) {
    if (name.ends_with(ending)) name.remove_suffix(ending.size());
  }
  if (const size_t dash = name.find_last_not_of("0123456789."); dash < name.size() && name[dash] == '-')
    name = name.substr(0, dash);
  return std::find(kNames.begin(), kNames.end(), name) != kNames.end();
}

bool is_option(std::string_view word) { return word.starts_with('-'); }

}  // namespace

CommandLine CommandLine::parse(std::span<const std::string> words) {
  CommandLine result;
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    for (const char* option : {"--build-snapshot", "--build-sea", "--experimental-sea-config"})
      result.builds_snapshot |= word.starts_with(option);
    std::string flag = word;
    std::ranges::replace(flag, '_', '-');
    result.shares_heap |= flag == "--harmony-struct" || flag == "--shared-string-table";
    if (is_option(word)) continue;
    result.is_package_manager |= is_package_manager_script(word);
    // After an option, a word may be its value. Otherwise it is the script, and the rest is the script's.
    if (i == 1 || !is_option(words[i - 1]) || words[i - 1].find('=') != std::string::npos) break;
  }
  return result;
}

CommandLine CommandLine::of_this_process() {
  std::vector<std::string> words;
  std::ifstream file("/proc/self/cmdline");
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return parse(words);
}

}  // namespace jitscope::v8
