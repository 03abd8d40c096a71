#include "analysis/load/series.h"

#include <algorithm>

namespace jitscope::analysis {
namespace {

void take_off(uint64_t& total, uint64_t earlier) { total -= std::min(total, earlier); }

void take_off(Process& process, const Process& earlier) {
  if (process.end && earlier.end) take_off(process.end->cpu_time, earlier.end->cpu_time);
  if (process.tracing && earlier.tracing) {
    take_off(process.tracing->repairs.unwound, earlier.tracing->repairs.unwound);
    take_off(process.tracing->repairs.unmatched, earlier.tracing->repairs.unmatched);
    take_off(process.tracing->repairs.untimed, earlier.tracing->repairs.untimed);
  }
  for (format::Counter& counter : process.counters) {
    for (const format::Counter& old : earlier.counters) {
      if (old.name != counter.name) continue;
      take_off(counter.produced, old.produced);
      take_off(counter.written, old.written);
      take_off(counter.lost, old.lost);
    }
  }
}

}  // namespace

bool Series::admits(format::RecordType type) {
  if (type == format::RecordType::checkpoint) {
    is_in_checkpoint_ = true;
    return false;
  }
  if (type == format::RecordType::checkpoint_end) {
    is_in_checkpoint_ = false;
    if (files_ == 0) before_ = profile_.processes;
    for (Process& process : profile_.processes) {
      if (process.end && process.end->goes_on) process.end.reset();
    }
    return false;
  }
  return !is_repeating() && (type != format::RecordType::session || files_ == 0);
}

void Series::end_file(const format::ReadReport& report, const std::string& name) {
  if (files_++ == 0) profile_.file.ended = true;
  add_report(profile_.file, report, name);
  is_in_checkpoint_ = false;
}

void Series::finish() {
  for (size_t id = 0; id < before_.size(); ++id) take_off(profile_.processes[id], before_[id]);
}

void add_report(format::ReadReport& sum, const format::ReadReport& report, const std::string& name) {
  sum.version = std::max(sum.version, report.version);
  sum.bytes += report.bytes;
  sum.chunks += report.chunks;
  sum.damaged_chunks += report.damaged_chunks;
  sum.unknown_records += report.unknown_records;
  sum.malformed_records += report.malformed_records;
  sum.ended = sum.ended && report.ended;
  const std::string lead = name.empty() ? "" : name + ": ";
  for (const std::string& problem : report.problems) sum.problems.push_back(lead + problem);
}

}  // namespace jitscope::analysis
