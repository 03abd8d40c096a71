#include <algorithm>

#include "cli/help/usage.h"

namespace jitscope::cli {
namespace {

const OptionUsage* find_option(const CommandUsage& command, const std::string& word) {
  for (const OptionUsage& option : command.options) {
    if (word.starts_with('-') && std::count(option.names.begin(), option.names.end(), word) > 0)
      return &option;
  }
  return nullptr;
}

std::vector<std::string> candidates(const CommandUsage& command, std::span<const std::string> before,
                                    const std::string& typed) {
  const bool runs_a_command = command.name == "record";
  const OptionUsage* open = nullptr;  // It is yet to get its value.
  bool has_value = false;
  for (const std::string& word : before) {
    // Bash makes a word of the "=" in an option.
    if (word == "=") {
      has_value = true;
    } else if (open != nullptr || has_value) {
      open = nullptr;
      has_value = false;
    } else if (runs_a_command && word == "--" && &word == &before.back()) {
      return {":command"};
    } else if (word == "--" || (runs_a_command && !word.starts_with('-'))) {
      return {};
    } else if (const OptionUsage* option = find_option(command, word);
               option != nullptr && !option->value.empty()) {
      open = option;
    }
  }
  if (open != nullptr) return open->choices;
  if (has_value) return {};
  if (!typed.starts_with('-'))
    return runs_a_command ? std::vector<std::string>{":command"} : std::vector<std::string>();
  std::vector<std::string> names = {"--help"};
  for (const OptionUsage& option : command.options)
    names.insert(names.end(), option.names.begin(), option.names.end());
  return names;
}

}  // namespace

std::string completions(std::span<const CommandUsage> commands, std::vector<std::string> words) {
  if (words.empty() || words.back() == "=") words.emplace_back();
  const std::string typed = words.back();
  words.pop_back();
  std::vector<std::string> all;
  if (words.empty() && typed.starts_with('-')) all = {"--help", "--version"};
  for (const CommandUsage& command : commands) {
    if (words.empty()) {
      all.push_back(command.name);
    } else if (words[0] == command.name) {
      all = candidates(command, std::span(words).subspan(1), typed);
    }
  }
  std::string lines;
  for (const std::string& word : all) {
    if (word.starts_with(typed) || word == ":command") lines += word + '\n';
  }
  return lines;
}

}  // namespace jitscope::cli
