#include "cli/heap/heap_input.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/load/snapshot_content.h"
#include "analysis/model/marker_range.h"
#include "analysis/privacy/redaction.h"
#include "base/error.h"
#include "cli/common/terminal.h"
#include "interop/input/heap_import.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

// How much is unpacked in one pass over a recording, unless one snapshot is larger.
constexpr uint64_t kBytesPerPass = 500'000'000;

std::string title_of(const Profile& profile, size_t index) {
  const Snapshot& snapshot = profile.snapshots[index];
  return fmt::format("{}, snapshot {} of {} (process {}, at {})", snapshot.file, index + 1,
                     profile.snapshots.size(), profile.pid_of(snapshot.thread), duration_text(snapshot.time));
}

}  // namespace

std::vector<size_t> selected_snapshots(const Profile& profile, const Selection& wanted) {
  const Selection selection = wanted.has_markers() ? resolve_markers(profile, wanted).selection : wanted;
  const std::vector<bool> threads = select_threads(profile, selection);
  std::vector<size_t> indexes;
  for (size_t index = 0; index < profile.snapshots.size(); ++index) {
    const Snapshot& snapshot = profile.snapshots[index];
    if (threads[snapshot.thread] && snapshot.time >= selection.from && snapshot.time < selection.to)
      indexes.push_back(index);
  }
  return indexes;
}

size_t choose_snapshot(const Profile& profile, const ReportOptions& report, Pick pick) {
  const std::vector<Snapshot>& all = profile.snapshots;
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
  std::vector<size_t> some = selected_snapshots(profile, report.selection);
  if (some.empty())
    throw Error(
        "there is no heap snapshot in the selected part of the recording; `jitscope info` lists them");
  const auto prefer = [&](auto is_good) {
    if (std::any_of(some.begin(), some.end(), is_good)) std::erase_if(some, std::not_fn(is_good));
  };
  prefer([&](size_t index) { return !all[index].is_secondary; });
  prefer([&](size_t index) { return all[index].failure.empty(); });
  // The program starts before its children.
  const uint32_t stream =
      all[std::ranges::min(some, {}, [&](size_t index) { return all[index].stream; })].stream;
  prefer([&](size_t index) { return all[index].stream == stream; });
  if (pick == Pick::first_of_several && some.size() < 2)
    throw Error(report.name() +
                " has only one snapshot of its main heap; name a second file, or record with --heap=SECONDS");
  return pick == Pick::last ? some.back() : some.front();
}

OpenHeap SnapshotReader::next() {
  const size_t index = indexes_.at(next_++);
  const Snapshot& snapshot = profile_.snapshots[index];
  const std::string title = title_of(profile_, index);
  if (unpacked_.empty()) {
    if (!snapshot.failure.empty()) throw Error(fmt::format("{} is missing: {}", title, snapshot.failure));
    unpack_from(next_ - 1);
  }
  Descriptor file = std::move(unpacked_.front());
  unpacked_.erase(unpacked_.begin());
  ProgressLine progress("reading " + title);
  ByteSource source(std::move(file), title, [&](double share) { progress.show(share); });
  OpenHeap heap{interop::import_heap(source), title, code_files(profile_)};
  // Mono writes the C API's format, which does not say what its labels are.
  if (profile_.processes[profile_.threads[snapshot.thread].process].identity.runtime == "mono")
    heap.graph.labels = HeapLabels::fields;
  return heap;
}

void SnapshotReader::unpack_from(size_t position) {
  const std::string& file = profile_.snapshots[indexes_[position]].file;
  std::vector<Snapshot> batch;
  uint64_t bytes = 0;
  for (const size_t index : std::span(indexes_).subspan(position)) {
    const Snapshot& snapshot = profile_.snapshots[index];
    bytes += snapshot.size;
    if (snapshot.file != file || !snapshot.failure.empty() || (!batch.empty() && bytes > kBytesPerPass))
      break;
    batch.push_back(snapshot);
  }
  const auto input =
      std::ranges::find_if(inputs_, [&](const InputFile& each) { return each.name() == file; });
  unpacked_ = extract_snapshots(input->as_recording(), batch);
}

OpenHeap open_heap(Inputs& inputs, const ReportOptions& report, Pick pick) {
  if (inputs.size() > 1 || inputs[0].kind() == InputFile::Kind::recording) {
    const Profile profile = load_inputs(inputs, report);
    return SnapshotReader(inputs, profile, {choose_snapshot(profile, report, pick)}).next();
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
