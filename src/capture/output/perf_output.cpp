#include "capture/output/perf_output.h"

#include <sys/mman.h>
#include <sys/uio.h>

#include <span>

#include "arch/machine.h"
#include "capture/session/own_tid.h"
#include "format/position_table.h"
#include "perf_files/jitdump.h"
#include "perf_files/perf_map.h"

namespace jitscope::capture {
namespace {

std::string symbol_of(const format::Function& function) {
  return perf_files::symbol_name(function.name, function.file, function.line);
}

std::vector<perf_files::JitdumpLine> lines_of(const format::CodeAdded& code) {
  std::vector<perf_files::JitdumpLine> lines;
  for (const format::Position& position : format::unpack_positions(code.positions)) {
    if (lines.empty() && position.offset > 0) lines.push_back({0, code.function.line, code.function.file});
    const format::Function& function =
        position.inlined_call != 0 ? code.inlined_calls[position.inlined_call - 1].callee : code.function;
    lines.push_back({position.offset, position.line, function.file});
  }
  return lines;
}

// What cannot be read stays zeros; perf needs the bytes only to disassemble them.
void copy_code(Address start, std::span<char> out) {
  const iovec local{out.data(), out.size()};
  const iovec remote{reinterpret_cast<void*>(start), out.size()};
  process_vm_readv(static_cast<pid_t>(own_tid()), &local, 1, &remote, 1, 0);
}

}  // namespace

PerfOutput::PerfOutput(std::unique_ptr<Stream> target, Format format, size_t buffer_size,
                       WaitPolicy wait_policy)
    : Output(std::move(target)),
      format_(format),
      buffer_size_(buffer_size),
      pid_(getpid()),
      wait_policy_(wait_policy) {
  if (format_ == Format::jitdump) queued_ = perf_files::jitdump_header(now(), pid_);
  if (format_ == Format::jitdump && stream().descriptor() >= 0) {
    // This mapping is how `perf record` learns of the file.
    void* marker = mmap(nullptr, page_size(), PROT_READ | PROT_EXEC, MAP_PRIVATE, stream().descriptor(), 0);
    if (marker == MAP_FAILED) {
      throw std::system_error(
          errno, std::generic_category(),
          "cannot map " + stream().name() + " for perf; set JITDUMPDIR to a folder without noexec");
    }
    marker_ = marker;
  }
}

void PerfOutput::connect() {
  CodeEvents events;
  std::unique_lock lock(mutex_);
  if (is_closing_) return;
  // A replay is a burst that says nothing about the stream, so it always waits briefly.
  const WaitPolicy wanted = std::exchange(wait_policy_, std::max(wait_policy_, WaitPolicy::brief));
  lock.unlock();
  events.add_listener(*this, {.replay = true, .keeps_code = true});
  lock.lock();
  wait_policy_ = wanted;
}

bool PerfOutput::on_added(const AddedCode& code) {
  const format::CodeAdded& record = code.record;
  const std::string symbol = symbol_of(record.function);
  if (format_ == Format::perf_map) return put(perf_files::perf_map_line(record.start, record.size, symbol));
  if (record.size > perf_files::kMaxJitdumpCodeSize) return drop();
  std::string load =
      perf_files::jitdump_load({record.time, pid_, record.tid, record.start, record.size, code.kept->serial},
                               symbol, lines_of(record));
  copy_code(record.start, std::span(load).last(record.size));
  return put(load);
}

bool PerfOutput::on_moved(const format::CodeMoved& move, const KeptCode* code) {
  if (code == nullptr) return true;
  if (format_ == Format::perf_map) {
    return put(perf_files::perf_map_line(move.to, move.size,
                                         symbol_of(code->record_at(move.to, move.size).function)));
  }
  if (move.size > perf_files::kMaxJitdumpCodeSize) return drop();
  return put(
      perf_files::jitdump_move({move.time, pid_, own_tid(), move.to, move.size, code->serial}, move.from));
}

bool PerfOutput::put(std::string_view records) {
  std::unique_lock lock(mutex_);
  // The thread holds the other half of the buffer while it writes.
  const auto fits = [&] { return queued_.empty() || queued_.size() + records.size() <= buffer_size_ / 2; };
  const auto can_go_on = [&] { return fits() || is_closing_; };
  if (wait_policy_ == WaitPolicy::endless) changed_.wait(lock, can_go_on);
  if (wait_policy_ == WaitPolicy::brief && !is_stalled_) {
    is_stalled_ = !changed_.wait_for(lock, std::chrono::nanoseconds(kBriefWait), can_go_on);
  }
  if (!fits()) {
    ++lost_;
    return false;
  }
  if (queued_.empty()) changed_.notify_all();
  queued_ += records;
  return true;
}

bool PerfOutput::drop() {
  const std::lock_guard lock(mutex_);
  ++lost_;
  return false;
}

void PerfOutput::write_until_stopped() {
  std::string taken;
  const auto write_queued = [&](std::unique_lock<std::mutex> lock) {
    taken.clear();
    taken.swap(queued_);
    is_stalled_ = false;
    changed_.notify_all();
    lock.unlock();
    if (!taken.empty()) write(taken);
  };
  for (Stop stop = Stop::no; stop == Stop::no;) {
    std::unique_lock lock(mutex_);
    stop = rest(lock, queued_.empty() ? kSecond : 0);
    write_queued(std::move(lock));
    // Waking for every event would cost the program a system call each.
    if (stop == Stop::no && taken.size() < buffer_size_ / 4) nap(kMillisecond);
  }
  stop_listening();
  write_queued(std::unique_lock(mutex_));
  if (format_ == Format::jitdump) write(perf_files::jitdump_close(now()));
}

void PerfOutput::stop_listening() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    changed_.notify_all();
  }
  CodeEvents().remove_listener(*this);
}

void PerfOutput::release() noexcept {
  stop_listening();
  if (marker_ != nullptr) munmap(marker_, page_size());
  const std::lock_guard lock(mutex_);
  std::string().swap(queued_);
}

}  // namespace jitscope::capture
