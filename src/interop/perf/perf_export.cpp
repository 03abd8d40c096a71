// The two files from which perf names generated code. Each describes one process.

#include <fmt/format.h>

#include <set>

#include "base/error.h"
#include "codemap/code_map.h"
#include "interop/output/distinct_names.h"
#include "interop/output/exporters.h"
#include "perf_files/jitdump.h"
#include "perf_files/perf_map.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

uint32_t only_pid(const Profile& profile) {
  std::set<uint32_t> pids;
  for (const CodeChange& change : profile.code_history)
    pids.insert(profile.processes[change.process].identity.pid);
  if (pids.empty()) throw Error("the recording has no generated code");
  if (pids.size() > 1) {
    throw Error(
        fmt::format("this format holds one process; choose with --pid from: {}", fmt::join(pids, ", ")));
  }
  return *pids.begin();
}

// By FunctionId.
std::vector<std::string> symbols_of(const Profile& profile) {
  std::vector<std::string> symbols = distinct_names(profile);
  for (std::string& symbol : symbols) symbol = perf_files::symbol_name(symbol, {}, 0);
  return symbols;
}

}  // namespace

Export export_perf_map(const Profile& profile) {
  only_pid(profile);
  // Samples may be from any time, so removed code and the old places of moved code stay until they are
  // reused.
  CodeMap<FunctionId> names;
  std::map<Address, const CodeChange*> places;
  size_t replaced = 0;
  for (const CodeChange& change : profile.code_history) {
    names.for_each_overlap(change.start, change.size, [&](const auto& range) {
      if (range.value != change.function) ++replaced;
      places.erase(range.start);
    });
    names.add(change.start, change.size, change.function);
    places[change.start] = &change;
  }
  const std::vector<std::string> symbols = symbols_of(profile);
  Export result;
  for (const auto& [start, change] : places) {
    result.content += perf_files::perf_map_line(start, change->size, symbols[change->function]);
  }
  if (replaced > 0) {
    result.warning = fmt::format(
        "a perf map has no times, so it is ambiguous: code was replaced by another function's {} time{}, and "
        "only the last "
        "is named; a jitdump has them all",
        replaced, replaced == 1 ? "" : "s");
  }
  return result;
}

Export export_jitdump(const Profile& profile) {
  const uint32_t pid = only_pid(profile);
  Export result{perf_files::jitdump_header(profile.session.time, pid)};
  const std::vector<std::string> symbols = symbols_of(profile);
  size_t skipped = 0;
  for (const CodeChange& change : profile.code_history) {
    if (change.size > perf_files::kMaxJitdumpCodeSize) {
      ++skipped;
      continue;
    }
    const perf_files::JitdumpCode code{profile.session.time + change.time,
                                       pid,
                                       change.tid != 0 ? change.tid : pid,
                                       change.start,
                                       change.size,
                                       change.index};
    std::vector<perf_files::JitdumpLine> lines;
    lines.reserve(change.lines.size());
    for (const CodeLine& line : change.lines)
      lines.push_back({line.offset, line.line, profile.texts[line.file]});
    result.content += change.from != 0 ? perf_files::jitdump_move(code, change.from)
                                       : perf_files::jitdump_load(code, symbols[change.function], lines);
  }
  result.content += perf_files::jitdump_close(profile.session.time + profile.duration);
  if (skipped > 0) result.warning = fmt::format("ranges of code over 64 MiB are left out: {}", skipped);
  return result;
}

}  // namespace jitscope::interop
