#include "cli/heap_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "analysis/health.h"
#include "analysis/snapshot_content.h"
#include "cli/terminal.h"
#include "format/chunk.h"
#include "format/error.h"
#include "interop/heap_import.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

// The index in `all`.
size_t choose(Profile& profile, const std::vector<Snapshot>& all, const ReportOptions& report, Pick pick) {
  if (all.empty()) {
    throw Error(report.file +
                " has no heap snapshot; take one with `jitscope record --heap -- COMMAND` or `jitscope "
                "snapshot PID`");
  }
  if (report.snapshot) {
    if (*report.snapshot <= all.size()) return *report.snapshot - 1;
    throw Error(fmt::format("{} has no snapshot {}; it has {}", report.file, *report.snapshot,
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
    throw Error(report.file +
                " has only one snapshot of its main heap; name a second file, or record with --heap=SECONDS");
  const uint32_t number = (pick == Pick::last ? some.back() : some.front()).number;
  return std::find_if(all.begin(), all.end(),
                      [&](const Snapshot& each) { return each.stream == stream && each.number == number; }) -
         all.begin();
}

std::pair<Descriptor, std::string> unpack(const ReportOptions& report, Pick pick) {
  if (!std::filesystem::is_regular_file(report.file))
    throw Error("a recording must be a file for this, since it is read twice");
  Profile profile = load_profile(report.file);
  for (const std::string& warning : all_warnings(profile)) print_warning(warning);
  const std::vector<Snapshot> all = profile.snapshots;
  const size_t index = choose(profile, all, report, pick);
  const Snapshot& snapshot = all[index];
  std::string title = fmt::format("{}, snapshot {} of {} (process {}, at {})", report.file, index + 1,
                                  all.size(), profile.pid_of(snapshot.thread), duration_text(snapshot.time));
  if (!snapshot.failure.empty()) throw Error(fmt::format("{} is missing: {}", title, snapshot.failure));
  std::ifstream recording(report.file, std::ios::binary);
  return {extract_snapshot(recording, report.file, snapshot), std::move(title)};
}

}  // namespace

OpenHeap open_heap(const ReportOptions& report, Pick pick) {
  ProgressLine progress("reading " + report.file);
  const auto show = [&](double share) { progress.show(share); };
  interop::ByteSource source(report.file, show);
  if (source.peek(format::kFileMagic.size()).starts_with(format::kFileMagic)) {
    auto [file, title] = unpack(report, pick);
    source = interop::ByteSource(std::move(file), std::move(title), show);
  } else if (pick == Pick::first_of_several || report.snapshot.value_or(1) != 1) {
    throw Error(report.file + " holds only one snapshot");
  }
  return {interop::import_heap(source), source.name()};
}

}  // namespace jitscope::cli
