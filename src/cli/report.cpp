#include "cli/report.h"

#include <cstdio>

#include "analysis/health.h"
#include "analysis/hot_spots.h"
#include "cli/terminal.h"

namespace jitscope::cli {

analysis::Profile open_profile(const ReportOptions& options, const analysis::LoadOptions& parts) {
  analysis::Profile profile = analysis::load_profile(options.file, parts);
  for (const std::string& warning : analysis::all_warnings(profile)) print_warning(warning);
  analysis::narrow(profile, options.selection);
  return profile;
}

void print_json(const JsonWriter& json) {
  std::fwrite(json.text().data(), 1, json.text().size(), stdout);
  print_line();
}

const char* kind_name(analysis::FunctionKind kind) {
  constexpr std::array kNames = {"managed", "runtime", "native", "unknown"};
  return kNames[static_cast<size_t>(kind)];
}

void write_function(JsonWriter& json, const analysis::Function& function) {
  json.field("name", function.name);
  json.field("file", function.file);
  json.field("line", function.line);
  json.field("column", function.column);
  json.field("kind", kind_name(function.kind));
}

void print_processes(const analysis::Profile& profile) {
  constexpr size_t kMaxListed = 8;
  constexpr size_t kCommandWidth = 70;
  if (profile.processes.size() < 2 || profile.samples.empty()) return;
  const auto shares =
      analysis::time_by(profile, [&](const auto& sample) { return profile.threads[sample.thread].process; });
  const Nanos total = analysis::total_time(profile);
  Table table({">share", ">time", ">pid", "process"});
  for (const auto& [id, time] : std::span(shares).first(std::min(shares.size(), kMaxListed))) {
    const format::Process& process = profile.processes[id].identity;
    std::vector<std::string> words = process.command;
    if (!words.empty()) words[0].erase(0, words[0].rfind('/', words[0].find(' ')) + 1);
    table.add({percent_text(time, total), duration_text(time), std::to_string(process.pid),
               shorten(command_text(words), kCommandWidth)});
  }
  if (shares.size() > kMaxListed)
    table.add({"", "", "", count_text(shares.size() - kMaxListed, "smaller process")});
  table.print();
  print_line();
}

}  // namespace jitscope::cli
