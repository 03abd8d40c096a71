#include "cli/options/arguments.h"

#include <cmath>

#include "cli/help/usage.h"

namespace jitscope::cli {

CLI::App& add_command(CLI::App& app, Arguments& arguments, const char* name, const char* help,
                      const std::function<int()>& run) {
  std::string footer = "Examples:";
  for (const std::string_view example : examples_of(name)) (footer += "\n  ") += example;
  return *app.add_subcommand(name, help)->footer(footer)->callback([&arguments, run] {
    arguments.run = run;
  });
}

Nanos parse_seconds(const std::string& name, const std::string& text) {
  char* unit = nullptr;
  const double number = std::strtod(text.c_str(), &unit);
  const std::map<std::string, double> scales = {{"", 1e9}, {"s", 1e9},  {"ms", 1e6},  {"us", 1e3},
                                                {"ns", 1}, {"m", 60e9}, {"h", 3600e9}};
  const auto scale = scales.find(unit);
  if (unit == text.c_str() || scale == scales.end() || !(number >= 0 && number * scale->second < 1e18)) {
    throw CLI::ValidationError(name, text + " is not a number of seconds, such as 2.5 or 200ms");
  }
  return static_cast<Nanos>(std::llround(number * scale->second));
}

CLI::Option* add_seconds(CLI::App& command, const std::string& name, const std::string& help,
                         const std::function<void(Nanos)>& store) {
  const auto parse = [name, store](const std::string& text) { store(parse_seconds(name, text)); };
  return command.add_option_function<std::string>(name, parse, help)->type_name("SECONDS");
}

CLI::Option* add_min_duration(CLI::App& command, Nanos& duration) {
  return add_seconds(command, "--min-duration", "Leave shorter calls out of the timeline, as in 100us",
                     [&duration](Nanos time) { duration = time; });
}

}  // namespace jitscope::cli
