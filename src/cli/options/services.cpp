// The options of `record --push` and `top --live`.

#include <charconv>

#include "cli/options/arguments.h"

namespace jitscope::cli {

void add_push_options(CLI::App& record, PushOptions& options) {
  auto* url =
      record.add_option("--push", options.url, "Send each finished file to an OTLP or Pyroscope server")
          ->type_name("URL");
  record
      .add_option_function<std::string>(
          "--push-format",
          [&](const std::string& name) {
            options.protocol = name == "otlp" ? push::Protocol::otlp : push::Protocol::pyroscope;
          },
          "The default is pyroscope if the URL ends in /ingest, and otherwise otlp")
      ->type_name("otlp|pyroscope")
      ->check(CLI::IsMember({"otlp", "pyroscope"}).description(""))
      ->needs(url);
  record.add_option("--push-queue", options.queue_kib, "Disk space for profiles that wait to be sent")
      ->type_name("KIB")
      ->check(CLI::Range(4, INT32_MAX).description(""))
      ->capture_default_str()
      ->needs(url);
}

void add_live_options(CLI::App& top, Arguments& arguments) {
  LiveOptions& live = arguments.live;
  const auto choose_target = [&live, &top] {
    live.is_on = true;
    const std::vector<std::string>& words = top.get_option("FILE")->results();
    if (words.empty() && !live.command.empty()) return;
    const std::string word = words.size() == 1 && live.command.empty() ? words[0] : "";
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), live.pid);
    if (error != std::errc() || *end != '\0' || live.pid <= 0)
      throw CLI::ValidationError("--live", "give it a process id, or a command after --");
  };
  auto* flag = top.add_flag_callback("--live", choose_target,
                                     "Watch a running process, as --live PID or --live -- COMMAND");
  for (const CLI::Option* option : top.get_options()) {
    const std::string name = option->get_name();
    if (option != flag && name != "FILE" && name != "--help" && name != "--lines" && name != "--limit" &&
        name != "--focus")
      flag->excludes(name);
  }
  top.add_option("--hz", live.hz, "With --live, samples for each second of a thread's CPU time")
      ->type_name("N")
      ->check(CLI::Range(1, 20'000).description(""))
      ->capture_default_str()
      ->needs(flag);
  top.add_flag("--wall", live.wall, "With --live, also account for the time that threads wait")->needs(flag);
  top.add_flag("--trust-seccomp", live.trust_seccomp, "With --live PID, as for `record`")->needs(flag);
  add_seconds(top, "--duration", "With --live, stop watching after this long", [&live](Nanos time) {
    if (time == 0) throw CLI::ValidationError("--duration", "it must be more than 0");
    live.duration = time;
  })->needs(flag);
}

std::vector<std::string> take_live_command(std::vector<std::string>& words) {
  const auto dashes = std::find(words.begin(), words.end(), "--");
  if (dashes == words.end() || words[0] != "top" || std::find(words.begin(), dashes, "--live") == dashes)
    return {};
  std::vector<std::string> command(dashes + 1, words.end());
  words.erase(dashes, words.end());
  return command;
}

}  // namespace jitscope::cli
