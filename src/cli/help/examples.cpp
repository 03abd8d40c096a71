#include <array>

#include "cli/help/usage.h"

namespace jitscope::cli {

std::vector<std::string_view> examples_of(std::string_view command) {
  static constexpr auto kExamples = std::to_array<std::string_view>({
      "jitscope record -- node app.js",
      "jitscope record --calls --allocs --heap -o app.jitscope -- mono app.exe",
      "jitscope record --rotate 60 --keep 30 --label service=api -- node server.js",
      "jitscope record --rotate 60 --keep 5 --push \"$COLLECTOR_URL\" -- node server.js",
      "jitscope record --pid 4242 --duration 30",
      "jitscope ps",
      "jitscope start 4242",
      "jitscope stop 4242",
      "jitscope snapshot 4242",
      "jitscope top --thread main --from 2",
      "jitscope top --callers '^parse'",
      "jitscope top app.cpuprofile --lines",
      "jitscope top --live 4242",
      "jitscope top --by package --ignore '\\.test\\.js$'",
      "jitscope stalls --thread main --min-duration 100ms",
      "jitscope calls --tree",
      "jitscope calls --callers '^parse'",
      "jitscope allocs --by line --type Array",
      "jitscope lifetimes --by type",
      "jitscope lifetimes --leaks",
      "jitscope lifetimes --waste",
      "jitscope heap --why Session",
      "jitscope heap app.heapsnapshot --strings",
      "jitscope view app.jitscope -o app.html --no-open",
      "jitscope diff old.jitscope new.jitscope -o change.html",
      "jitscope diff old.jitscope new.jitscope --calls --fail-above 5",
      "jitscope diff --old old-*.jitscope --new new-*.jitscope --by package",
      "jitscope markers --thread main",
      "jitscope jit --focus '^parse'",
      "jitscope gc --limit 5",
      "jitscope info --json",
      "jitscope export --format pprof -o app.pb.gz",
      "jitscope export --format svg --sample-index alloc_space -o allocs.svg",
      "jitscope export --format heapsnapshot --include-sensitive -o app.heapsnapshot",
      "jitscope doctor",
  });
  const std::string start = "jitscope " + std::string(command);
  std::vector<std::string_view> examples;
  for (const std::string_view example : kExamples) {
    if (example == start || example.starts_with(start + ' ')) examples.push_back(example);
  }
  return examples;
}

}  // namespace jitscope::cli
