// Perf maps and jitdumps, which have code and no samples.

#include <fmt/core.h>

#include "analysis/load/perf_map_frames.h"
#include "arch/machine.h"
#include "base/error.h"
#include "interop/input/importers.h"
#include "perf_files/jitdump_reader.h"
#include "perf_files/perf_map.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

// Replays loads and moves into a profile.
class CodeImport {
 public:
  CodeImport(const Import& import, Profile& profile)
      : keeps_history_(import.options.parts.code_history),
        profile_(profile),
        tier_(profile.add_text(kForeignTier)) {}

  void add(const perf_files::JitdumpEvent& event, Nanos time) {
    const perf_files::JitdumpCode& code = event.code;
    profile_.duration = std::max(profile_.duration, time);
    CodeChange change{time, 0, code.tid, code.start, code.size, event.from, code.index};
    if (event.from != 0) {
      const auto [known, evicted] = live_.move(event.from, code.start, code.size);
      profile_.moves.push_back({time, 0, static_cast<uint32_t>(evicted), known});
      if (!known) return;
      change.function = live_.find(code.start)->value;
    } else {
      const perf_files::JitdumpLine first = event.lines.empty() ? perf_files::JitdumpLine() : event.lines[0];
      change.function =
          profile_.add_function({std::string(event.name.empty() ? "[unknown]" : event.name),
                                 std::string(first.file), first.line, 0, FunctionKind::managed});
      const auto evicted = static_cast<uint32_t>(live_.add(code.start, code.size, change.function));
      profile_.loads.push_back({time, 0, change.function, tier_, code.size, evicted});
    }
    if (!keeps_history_) return;
    for (const perf_files::JitdumpLine& line : event.lines)
      change.lines.push_back({line.offset, profile_.add_text(line.file), line.line});
    profile_.code_history.push_back(std::move(change));
  }

 private:
  bool keeps_history_;
  Profile& profile_;
  TextId tier_;
  CodeMap<FunctionId> live_;
};

}  // namespace

LineVote vote_for_perf_map(std::string_view text) {
  LineVote vote;
  LineVote small;
  for_each_line(text, [&](std::string_view line, size_t number) {
    // Words such as "add face" are hexadecimal too, but no address.
    if (line.find_first_of("0123456789") > line.find_first_of(" \t")) return;
    // Nor is a small number, as in a table: the first page is never mapped.
    const auto entry = perf_files::parse_perf_map_line(line);
    if (entry) (entry->start >= kMinPageSize ? vote : small).add(number);
  });
  return small.lines > vote.lines ? LineVote() : vote;
}

Profile import_perf_map(const Import& import, std::string_view text) {
  Profile profile = start_import(import, "perf map");
  CodeImport code(import, profile);
  LineVote skipped;
  LineVote overlapping;
  for_each_line(text, [&](std::string_view line, size_t number) {
    const auto entry = perf_files::parse_perf_map_line(line);
    if (!entry) return skipped.add(number);
    code.add({{.start = entry->start, .size = entry->size, .index = number}, 0, entry->name}, 0);
    if (profile.loads.back().evicted > 0) overlapping.add(number);
  });
  report_skipped(profile, import.name, skipped, profile.loads.size(), "a start, a size and a name");
  if (overlapping.lines > 0) {
    profile.add_warning(
        fmt::format("{}, line {}: entries that overlap earlier ones are ambiguous, since a perf map has no "
                    "times; there are {}",
                    import.name, overlapping.first, overlapping.lines));
  }
  return profile;
}

Profile import_jitdump(const Import& import, ByteSource& source) {
  Profile profile = start_import(import, "jitdump");
  CodeImport code(import, profile);
  perf_files::JitdumpReader reader;
  Nanos& start = profile.session.time;
  const auto add = [&](const perf_files::JitdumpEvent& event) {
    profile.has_times = !reader.has_cycle_times();
    if (start == 0) start = event.code.time;
    profile.processes[0].identity.pid = event.code.pid;
    code.add(event, profile.has_times ? std::max(event.code.time, start) - start : 0);
  };
  for (std::string_view bytes; !(bytes = source.peek()).empty(); source.skip(bytes.size()))
    reader.feed(bytes, add);

  const std::string fault = !reader.fault().empty() ? reader.fault()
                            : reader.is_cut() ? "the file is cut; it was truncated, or is still being written"
                                              : "";
  const std::string message = fmt::format("{}, at byte {}: {}", import.name, reader.offset(), fault);
  if (reader.offset() == 0) throw Error(message);
  if (!fault.empty()) profile.file.problems.push_back(message);
  profile.file.ended = fault.empty();
  profile.file.malformed_records = reader.malformed();
  if (reader.malformed() > 0)
    profile.add_warning(
        fmt::format("{}: malformed records were skipped: {}", import.name, reader.malformed()));
  return profile;
}

}  // namespace jitscope::interop
