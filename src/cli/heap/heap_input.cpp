#include "cli/heap/heap_input.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/load/snapshot_content.h"
#include "analysis/privacy/redaction.h"
#include "base/error.h"
#include "cli/common/terminal.h"
#include "interop/input/heap_import.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

// The index in `all`.
size_t choose(Profile& profile, const std::vector<Snapshot>& all, const ReportOptions& report, Pick pick) {
  if (all.empty()) {
    throw Error(report.name() +
                " has no heap snapshot; take one with `jitscope record --heap -- COMMAND` or `jitscope "
                "snapshot PID`");
  }
  if (report.snapshot) {
    if (*report.snapshot <= all.size()) return *report.snapshot - 1;
    throw Error(fmt::format("{} has no snapshot {}; it has {}", report.name(), *report.snapshot,
                            count_text(all.size(), "snapshot")));
  }
  narrow(profile, report.selection);
  std::vector<Snapshot>& some = profile.snapshots;
  if (some.empty())
    throw Error(
        "there is no heap snapshot in the selected part of the recording; `jitscope info` lists them");
  const auto prefer = [&](auto is_good) {
    if (std::any_of(some.begin(), some.end(), is_good)) std::erase_if(some, std::not_fn(is_good));
  };
  prefer([](const Snapshot& snapshot) { return !snapshot.is_secondary; });
  prefer([](const Snapshot& snapshot) { return snapshot.failure.empty(); });
  // The program starts before its children.
  const uint32_t stream = std::min_element(some.begin(), some.end(), [](const auto& a, const auto& b) {
                            return a.stream < b.stream;
                          })->stream;
  prefer([&](const Snapshot& snapshot) { return snapshot.stream == stream; });
  if (pick == Pick::first_of_several && some.size() < 2)
    throw Error(report.name() +
                " has only one snapshot of its main heap; name a second file, or record with --heap=SECONDS");
  const Snapshot& chosen = pick == Pick::last ? some.back() : some.front();
  return std::find_if(all.begin(), all.end(),
                      [&](const Snapshot& each) {
                        return each.stream == stream && each.number == chosen.number &&
                               each.file == chosen.file;
                      }) -
         all.begin();
}

}  // namespace

OpenHeap open_snapshot(Inputs& inputs, Profile& profile, const ReportOptions& report, Pick pick) {
  const std::vector<Snapshot> all = profile.snapshots;
  const size_t index = choose(profile, all, report, pick);
  const Snapshot& snapshot = all[index];
  const std::string title =
      fmt::format("{}, snapshot {} of {} (process {}, at {})", snapshot.file, index + 1, all.size(),
                  profile.pid_of(snapshot.thread), duration_text(snapshot.time));
  if (!snapshot.failure.empty()) throw Error(fmt::format("{} is missing: {}", title, snapshot.failure));
  const auto input = std::find_if(inputs.begin(), inputs.end(),
                                  [&](const auto& each) { return each.name() == snapshot.file; });
  ProgressLine progress("reading " + snapshot.file);
  ByteSource source(extract_snapshot(input->as_recording(), snapshot), title,
                    [&](double share) { progress.show(share); });
  OpenHeap heap{interop::import_heap(source), title, code_files(profile)};
  // Mono writes the C API's format, which does not say what its labels are.
  if (profile.processes[profile.threads[snapshot.thread].process].identity.runtime == "mono")
    heap.graph.labels = HeapLabels::fields;
  return heap;
}

OpenHeap open_heap(Inputs& inputs, const ReportOptions& report, Pick pick) {
  if (inputs.size() > 1 || inputs[0].kind() == InputFile::Kind::recording) {
    Profile profile = load_inputs(inputs, report);
    return open_snapshot(inputs, profile, report, pick);
  }
  if (pick == Pick::first_of_several || report.snapshot.value_or(1) != 1)
    throw Error(report.name() + " holds only one snapshot");
  ProgressLine progress("reading " + report.name());
  ByteSource source = inputs[0].open([&](double share) { progress.show(share); });
  return {interop::import_heap(source), source.name()};
}

OpenHeap open_heap(const ReportOptions& report, Pick pick) {
  Inputs inputs = open_inputs(report);
  return open_heap(inputs, report, pick);
}

}  // namespace jitscope::cli
