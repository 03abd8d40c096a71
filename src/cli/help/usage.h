#pragma once

// Describes the command line as data, and makes the man page and shell completions from it.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jitscope::cli {

struct OptionUsage {
  std::vector<std::string> names;  // With their dashes. A positional argument has one, in capitals.
  std::string value;               // What it takes, or "" for a flag.
  std::string help;
  std::vector<std::string> choices;
};

struct CommandUsage {
  std::string name;
  std::string help;
  std::vector<OptionUsage> options;
};

// Whole command lines.
std::vector<std::string_view> examples_of(std::string_view command);

// In roff.
std::string manual_page(std::string_view summary, std::span<const CommandUsage> commands);

// `words` follow the program's name, and the last is being typed. Gives a line for each word that it could
// become. With none the shell offers files, and with the line ":command", programs.
std::string completions(std::span<const CommandUsage> commands, std::vector<std::string> words);

}  // namespace jitscope::cli
