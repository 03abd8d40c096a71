#include "cli/common/report.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdio>

#include "analysis/cpu/hot_spots.h"
#include "analysis/load/loader.h"
#include "analysis/load/marked_lives.h"
#include "analysis/model/health.h"
#include "analysis/model/marker_range.h"
#include "base/error.h"
#include "cli/common/terminal.h"
#include "format/series_names.h"

namespace jitscope::cli {

std::string ReportOptions::name() const {
  const std::string first = files[0] == "-" ? "standard input" : files[0];
  return files.size() == 1 ? first
                           : fmt::format("{} (with {})", first, count_text(files.size() - 1, "more file"));
}

Inputs open_inputs(const ReportOptions& options) {
  Inputs inputs;
  inputs.reserve(options.files.size());
  for (const std::string& file : options.files) {
    if (file != "-" && access(file.c_str(), F_OK) != 0 && errno == ENOENT) {
      throw Error(fmt::format("cannot read {}: {}; {}", file, errno_text(ENOENT),
                              format::last_part_on_disk(file) > 0
                                  ? "its series is " + format::part_name(file, "*")
                                  : "make a recording with `jitscope record -- COMMAND`"));
    }
    inputs.emplace_back(file, interop::identify_file);
  }
  return inputs;
}

analysis::Profile read_inputs(Inputs& inputs, const ReportOptions& options, interop::ReadOptions wishes) {
  wishes.sample_index = options.sample_index;
  const auto lives = analysis::lives_between_markers(inputs, options.selection, wishes.parts.lives);
  if (lives) wishes.parts.lives = lives.get();
  analysis::Profile profile =
      analysis::load_files(inputs, wishes.parts, wishes.sample_index,
                           [&](analysis::InputFile& file) { return interop::import_profile(file, wishes); });
  if (profile.has_times && options.selection.has_markers()) {
    for (const std::string& notice :
         analysis::resolve_markers(profile, options.selection, options.name()).notices)
      print_notice(notice);
  }
  return profile;
}

analysis::Profile load_inputs(Inputs& inputs, const ReportOptions& options,
                              const interop::ReadOptions& wishes) {
  analysis::Profile profile = read_inputs(inputs, options, wishes);
  for (const std::string& warning : analysis::all_warnings(profile)) print_warning(warning);
  return profile;
}

analysis::Profile open_profile(const ReportOptions& options, const interop::ReadOptions& wishes) {
  Inputs inputs = open_inputs(options);
  analysis::Profile profile = load_inputs(inputs, options, wishes);
  analysis::narrow(profile, options.selection);
  return profile;
}

void require_recording(const analysis::Profile& profile, const ReportOptions& options,
                       std::string_view wanted) {
  if (!profile.is_imported()) return;
  throw Error(fmt::format("{} is a {} file, which has no {}; `jitscope record` keeps those", options.name(),
                          profile.imported_from, wanted));
}

void write_number(JsonWriter& json, std::string_view key, double number) {
  const bool is_whole = number == std::floor(number) && std::abs(number) < 9e18;
  is_whole ? json.field(key, static_cast<int64_t>(number)) : json.field(key, number);
}

std::string weight_text(const analysis::Profile& profile, uint64_t weight) {
  return amount_text(profile.measure.amount(weight), profile.measure.unit);
}

void write_weight(JsonWriter& json, const analysis::Profile& profile, std::string_view key, uint64_t weight) {
  profile.measure.scale == 1 ? json.field(key, weight)
                             : write_number(json, key, profile.measure.amount(weight));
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

std::string group_text(const analysis::Function& group) {
  if (group.file.empty()) return group.name;
  return group.kind == analysis::FunctionKind::native ? place_text(group) : place_text(group.file, 0);
}

void print_processes(const analysis::Profile& profile) {
  constexpr size_t kMaxListed = 8;
  constexpr size_t kCommandWidth = 70;
  if (profile.processes.size() < 2 || profile.samples.empty()) return;
  const auto shares =
      analysis::time_by(profile, [&](const auto& sample) { return profile.threads[sample.thread].process; });
  const Nanos total = analysis::total_time(profile);
  Table table(
      {">share", profile.measure.is_time() ? ">time" : '>' + profile.measure.name, ">pid", "process"});
  for (const auto& [id, time] : std::span(shares).first(std::min(shares.size(), kMaxListed))) {
    const format::Process& process = profile.processes[id].identity;
    table.add({percent_text(time, total), weight_text(profile, time), std::to_string(process.pid),
               shorten(short_command_text(process.command), kCommandWidth)});
  }
  if (shares.size() > kMaxListed)
    table.add({"", "", "", count_text(shares.size() - kMaxListed, "smaller process")});
  table.print();
  print_line();
}

}  // namespace jitscope::cli
