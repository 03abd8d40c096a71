#include <fmt/core.h>

#include <algorithm>

#include "analysis/model/health.h"
#include "analysis/model/measures.h"
#include "cli/common/report.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

struct Load {
  uint64_t samples = 0;
  Nanos time = 0;
};

struct ProcessRow {
  const Process* process = nullptr;
  Load load;
  std::vector<std::pair<const Thread*, Load>> threads;
};

std::vector<ProcessRow> process_rows(const Profile& profile, const Selection& selection) {
  std::vector<Load> loads(profile.threads.size());
  for (const Sample& sample : profile.samples) {
    ++loads[sample.thread].samples;
    loads[sample.thread].time += sample.weight;
  }
  for (Load& load : loads) {
    if (profile.measure.quantum > 0)
      load.samples = Rounder()(static_cast<double>(load.time) / profile.measure.quantum);
  }
  std::vector<ProcessRow> rows;
  rows.reserve(profile.processes.size());
  for (const Process& process : profile.processes) rows.push_back({&process});
  for (ThreadId id = 0; id < loads.size(); ++id) {
    ProcessRow& row = rows[profile.threads[id].process];
    row.threads.emplace_back(&profile.threads[id], loads[id]);
    row.load.samples += loads[id].samples;
    row.load.time += loads[id].time;
  }
  std::erase_if(rows, [&](const ProcessRow& row) {
    return selection.pid && row.process->identity.pid != *selection.pid;
  });
  return rows;
}

const char* sampler_name(const Profile& profile) {
  if (profile.samplers.size() != 1) return profile.samplers.empty() ? "none" : "perf_event+cpu_timer";
  return profile.samplers.contains(format::Sampler::perf_event) ? "perf_event" : "cpu_timer";
}

void write_process(JsonWriter& json, const Profile& profile, const ProcessRow& row) {
  const Process& process = *row.process;
  json.field("pid", process.identity.pid);
  json.field("parent_pid", process.identity.parent_pid);
  json.field("runtime", process.identity.runtime);
  json.field("version", process.identity.version);
  json.values("command", process.identity.command);
  json.field("complete", is_complete(process));
  const bool has_failed =
      process.end && process.end->ending == format::Ending::exited && process.end->status != 0;
  json.field("ending", has_failed ? "exited" : describe_ending(process));
  json.field("failure_status", has_failed ? std::optional(process.end->status) : std::nullopt);
  json.field("cpu_ns", process.end ? std::optional(process.end->cpu_time) : std::nullopt);
  json.objects("resident", process.resident, [&](const ResidentPoint& point) {
    json.field("time_ns", point.time);
    json.field("bytes", point.bytes);
  });
  json.field("samples", row.load.samples);
  write_weight(json, profile, "total", row.load.time);
  json.objects("threads", row.threads, [&](const auto& entry) {
    json.field("tid", entry.first->tid);
    json.field("name", entry.first->name);
    json.field("samples", entry.second.samples);
    write_weight(json, profile, "total", entry.second.time);
  });
}

void write_counters(JsonWriter& json, const Profile& profile) {
  for (const format::Counter& counter : total_counters(profile)) {
    json.object(counter.name, [&] {
      json.field("produced", counter.produced);
      json.field("written", counter.written);
      json.field("lost", counter.lost);
    });
  }
  json.field("truncated_stacks", profile.quality.truncated);
  json.field("broken_stacks", profile.quality.broken);
  json.field("unknown_leaves", profile.quality.unknown_leaves);
  json.field("skipped_lines", profile.skipped_lines);
  json.field("damaged_chunks", profile.file.damaged_chunks);
  json.field("unknown_records", profile.file.unknown_records);
  json.field("malformed_records", profile.file.malformed_records);
}

void print_info_json(const Profile& profile, std::span<const ProcessRow> rows,
                     const std::vector<Snapshot>& snapshots, const std::vector<std::string>& warnings) {
  JsonWriter json;
  json.object([&] {
    json.field("complete", is_complete(profile));
    json.field("format", profile.is_imported() ? profile.imported_from : "jitscope");
    json.field("format_version", profile.file.version);
    json.field("recorded_by", profile.session.version);
    json.values("command", profile.session.command);
    json.object("labels", [&] {
      for (const format::Tag& label : profile.session.labels) json.field(label.key, label.value);
    });
    json.field("duration_ns", profile.duration);
    json.field("sampler", sampler_name(profile));
    json.field("hz", profile.session.hz);
    json.field("wall", profile.session.wall);
    json.objects("processes", rows, [&](const ProcessRow& row) { write_process(json, profile, row); });
    size_t number = 0;
    json.objects("snapshots", snapshots, [&](const Snapshot& snapshot) {
      json.field("number", ++number);
      json.field("time_ns", snapshot.time);
      json.field("duration_ns", snapshot.duration);
      json.field("pid", profile.pid_of(snapshot.thread));
      json.field("thread", profile.threads[snapshot.thread].name);
      json.field("bytes", snapshot.size);
      json.field("main", !snapshot.is_secondary);
      json.field("failure", snapshot.failure.empty() ? std::nullopt : std::optional(snapshot.failure));
    });
    json.object("counters", [&] { write_counters(json, profile); });
    json.values("warnings", warnings);
  });
  print_json(json);
}

void print_process(const Profile& profile, const ProcessRow& row) {
  const format::Process& process = row.process->identity;
  print_line();
  print_heading(fmt::format("Process {}: {}", process.pid, shorten(command_text(process.command), 80)));
  print_line(fmt::format("  {}, {}, {}",
                         process.version.empty() ? process.runtime : process.runtime + ' ' + process.version,
                         count_text(row.threads.size(), "thread"), describe_ending(*row.process)));
  if (const auto& resident = row.process->resident; !resident.empty())
    print_line("  resident size up to " +
               size_text(std::ranges::max(resident, {}, &ResidentPoint::bytes).bytes));
  Table table({">tid", "thread", ">samples", profile.measure.is_time() ? ">time" : ">total"});
  for (const auto& [thread, load] : row.threads) {
    if (load.samples == 0) continue;
    table.add({std::to_string(thread->tid), thread->name, std::to_string(load.samples),
               weight_text(profile, load.time)});
  }
  if (!table.empty()) table.print();
}

void print_snapshots(const Profile& profile, const std::vector<Snapshot>& snapshots) {
  Table table({">snapshot", ">at", ">took", ">pid", "thread", ""});
  for (size_t i = 0; i < snapshots.size(); ++i) {
    const Snapshot& snapshot = snapshots[i];
    table.add({std::to_string(i + 1), duration_text(snapshot.time), duration_text(snapshot.duration),
               std::to_string(profile.pid_of(snapshot.thread)), profile.threads[snapshot.thread].name,
               snapshot.failure});
  }
  print_line();
  table.print();
}

void print_import(const Profile& profile) {
  print_line(fmt::format("  file       {}, {}", profile.imported_from,
                         is_complete(profile) ? "complete" : "incomplete"));
  print_line(profile.loads.empty()
                 ? fmt::format("  measure    {} ({})", profile.measure.name, profile.measure.unit)
                 : "  code       " + count_text(profile.loads.size(), "load"));
}

void print_recording(const Profile& profile) {
  print_line(fmt::format("  recording  {}, {} long", is_complete(profile) ? "complete" : "incomplete",
                         duration_text(profile.duration)));
  print_line(fmt::format("  file       {}, format {}, made by jitscope {}", size_text(profile.file.bytes),
                         profile.file.version, profile.session.version));
  print_line(fmt::format("  sampler    {}, {} Hz asked for, {} time", sampler_name(profile),
                         profile.session.hz, profile.session.wall ? "wall" : "CPU"));
  print_line(fmt::format("  stacks     {} truncated, {} short of their root, {} in unknown code",
                         profile.quality.truncated, profile.quality.broken, profile.quality.unknown_leaves));
  for (const format::Tag& label : profile.session.labels)
    print_line(fmt::format("  label      {}={}", label.key, label.value));
}

void print_info_text(const Profile& profile, std::span<const ProcessRow> rows,
                     const std::vector<Snapshot>& snapshots, const std::vector<std::string>& warnings) {
  print_heading(shorten(command_text(profile.session.command), 100));
  (profile.is_imported() ? print_import : print_recording)(profile);
  for (const ProcessRow& row : rows) print_process(profile, row);

  if (!snapshots.empty()) print_snapshots(profile, snapshots);

  Table counters({"records", ">produced", ">written", ">lost"});
  for (const format::Counter& counter : total_counters(profile)) {
    counters.add({counter.name, std::to_string(counter.produced), std::to_string(counter.written),
                  std::to_string(counter.lost)});
  }
  if (!counters.empty()) {
    print_line();
    counters.print();
  }
  if (!warnings.empty()) print_line();
  for (const std::string& warning : warnings) print_line("warning: " + warning);
}

}  // namespace

int run_info(const ReportOptions& report) {
  Inputs inputs = open_inputs(report);
  Profile profile = read_inputs(inputs, report, {.wants_code = true});
  const std::vector<std::string> warnings = all_warnings(profile);
  const std::vector<Snapshot> snapshots = profile.snapshots;  // All of them, to keep their numbers.
  narrow(profile, report.selection);
  const std::vector<ProcessRow> rows = process_rows(profile, report.selection);
  (report.json ? print_info_json : print_info_text)(profile, first_rows(rows, report), snapshots, warnings);
  return 0;
}

}  // namespace jitscope::cli
