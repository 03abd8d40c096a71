#include <cstdio>

#include "base/error.h"
#include "cli/common/terminal.h"
#include "cli/help/usage.h"
#include "cli/options/arguments.h"

namespace jitscope::cli {
namespace {

// A type's name gives the choices, as "a|b" or as "NAME:{a,b}". Those in capitals stand for any value.
OptionUsage usage_of(const CLI::Option& option) {
  OptionUsage usage{.names = CLI::detail::split(option.get_name(false, true), ','),
                    .help = option.get_description()};
  if (option.get_positional()) return {.names = {option.get_name(true)}, .help = usage.help};
  if (option.get_items_expected_max() == 0) return usage;
  const std::string type = option.get_type_name();
  usage.value = type.substr(0, type.find(':'));
  if (const size_t open = type.find('{'); open != std::string::npos) {
    usage.choices = CLI::detail::split(type.substr(open + 1, type.find('}') - open - 1), ',');
    usage.help += ": " + CLI::detail::join(usage.choices, ", ");
  } else if (std::islower(usage.value[0]) != 0) {
    usage.choices = CLI::detail::split(usage.value, '|');
  }
  return usage;
}

std::vector<CommandUsage> usage_of(const CLI::App& app) {
  std::vector<CommandUsage> commands;
  for (const CLI::App* command : app.get_subcommands({})) {
    commands.push_back({command->get_name(), command->get_description()});
    for (const CLI::Option* option : command->get_options()) {
      if (option != command->get_help_ptr()) commands.back().options.push_back(usage_of(*option));
    }
  }
  return commands;
}

// Takes the recorded command off the end of `words`, so that none of it is read as ours. It follows "--",
// or else starts at the first word that is neither an option nor an option's value.
std::vector<std::string> take_command(const CLI::App& record, std::vector<std::string>& words) {
  if (words.empty() || words[0] != record.get_name()) return {};
  auto end = words.begin() + 1;
  while (end != words.end() && end->starts_with('-') && *end != "--") {
    const CLI::Option* option = record.get_option_no_throw(*end++);
    if (option != nullptr && option->get_items_expected_max() > 0 && end != words.end()) ++end;
  }
  std::vector<std::string> command(end + (end != words.end() && *end == "--" ? 1 : 0), words.end());
  words.erase(end, words.end());
  return command;
}

// CLI11 has no option whose value is optional and only ever follows "=". This leaves the plain flag, and
// joins its values with commas.
std::optional<std::string> take_values(std::vector<std::string>& words, const std::string& flag) {
  std::optional<std::string> values;
  for (std::string& word : words) {
    if (!word.starts_with(flag + '=')) continue;
    values = (values && !values->empty() ? *values + ',' : "") + word.substr(flag.size() + 1);
    word = flag;
  }
  return values;
}

int run(std::vector<std::string> words) {
  CLI::App app("A profiler for programs that run on a JIT and a garbage collector.", "jitscope");
  Arguments arguments;
  app.set_version_flag("--version", "jitscope " JITSCOPE_VERSION)->group("Options");
  app.require_subcommand(0, 1)->footer("Start with: jitscope record -- node app.js && jitscope top");
  add_recording_commands(app, arguments);
  add_report_commands(app, arguments);
  add_command(app, arguments, "doctor", "Check that this machine can record", run_doctor);
  // These two are for the build and for the scripts in completions/.
  if (!words.empty() && (words[0] == "__manual" || words[0] == "__complete")) {
    const std::string text = words[0] == "__manual"
                                 ? manual_page(app.get_description(), usage_of(app))
                                 : completions(usage_of(app), {words.begin() + 1, words.end()});
    return write_all(STDOUT_FILENO, text) ? 0 : kBadInput;
  }
  arguments.record.command = take_command(*app.get_subcommand("record"), words);
  arguments.live.command = take_live_command(words);
  // CLI11 would take a file that is called [a,b] for a list of two.
  for (std::string& word : words) {
    if (word.starts_with('[') && word.ends_with(']') && access(word.c_str(), F_OK) == 0) word.insert(0, "./");
  }
  arguments.record.calls.globs = take_values(words, "--calls").value_or("");
  arguments.allocation_rate = take_values(words, "--allocs");
  arguments.native_interval = take_values(words, "--native-allocs");
  arguments.snapshot_interval = take_values(words, "--heap");
  arguments.trace_interval = take_values(words, "--exact-lifetimes");
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    const auto chosen = app.get_subcommands();
    print_notice(error.what());
    print_notice("see `jitscope " + (chosen.empty() ? "" : chosen[0]->get_name() + ' ') + "--help`");
    return kBadUsage;
  }
  if (!arguments.run) {
    std::fputs(app.help().c_str(), stderr);
    return kBadUsage;
  }
  const int status = arguments.run();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw Error("cannot write the report: " + errno_text());
  return status;
}

}  // namespace
}  // namespace jitscope::cli

int main(int argc, char** argv) {
  try {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a std::function in CLI11
    return jitscope::cli::run({argv + 1, argv + argc});
  } catch (const std::bad_alloc&) {
    jitscope::cli::print_notice("there is not enough memory for this input");
    return jitscope::cli::kBadInput;
  } catch (const std::exception& error) {
    jitscope::cli::print_notice(error.what());
    return jitscope::cli::kBadInput;
  }
}
