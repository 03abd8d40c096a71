#include "capture/wall_sampler.h"

#include <algorithm>
#include <cstdlib>

#include "capture/clock.h"
#include "capture/process_memory.h"
#include "capture/threads.h"

namespace jitscope::capture {
namespace {

using format::ThreadState;

constexpr int64_t kRepeatInterval = 10 * kMillisecond;
constexpr Nanos kRunDelayInterval = 50 * kMillisecond;

// Always 0 on a kernel without scheduler statistics.
Nanos read_run_delay(pid_t tid) {
  const std::string text = read_task_file(tid, "schedstat");
  const size_t space = text.find(' ');
  return space == std::string::npos ? 0 : std::strtoull(&text[space], nullptr, 10);
}

// The file ends in "sp pc", or says "running".
std::optional<elf::Registers> parse_blocked_registers(const std::string& text) {
  const size_t pc = text.rfind(' ');
  const size_t sp = pc == std::string::npos || pc == 0 ? std::string::npos : text.rfind(' ', pc - 1);
  if (sp == std::string::npos) return std::nullopt;
  elf::Registers registers;
  registers.step(std::strtoull(&text[pc], nullptr, 16), std::strtoull(&text[sp], nullptr, 16), std::nullopt);
  return registers;
}

}  // namespace

WallSampler::WallSampler(pid_t tid)
    : tid_(tid),
      last_time_(now()),
      last_cpu_(now(cpu_clock_of(tid))),
      run_delay_(read_run_delay(tid)),
      run_delay_read_at_(last_time_) {}

format::SampleHead WallSampler::head(Nanos weight, ThreadState state) const {
  return {.time = last_time_, .tid = static_cast<uint32_t>(tid_), .weight = weight, .state = state};
}

void WallSampler::flush(Emitter& emitter) {
  if (!has_stack_ || unreported_ <= 0) return;
  emitter.emit_sample({head(std::exchange(unreported_, 0), ThreadState::still_waiting)});
}

void WallSampler::report_time_without_cpu(Nanos time, Emitter& emitter) {
  run_delay_read_at_ = time;
  const Nanos total = std::max(read_run_delay(tid_), run_delay_);
  const int64_t weight = std::min(static_cast<int64_t>(total - run_delay_), unreported_);
  if (weight < static_cast<int64_t>(kMillisecond)) {
    if (unreported_ <= 0) run_delay_ = total;
    return;
  }
  run_delay_ = total;
  unreported_ -= weight;
  emitter.emit_sample({head(weight, ThreadState::runnable)});
}

void WallSampler::tick(StackRecorder& recorder, Emitter& emitter) {
  const Nanos cpu = now(cpu_clock_of(tid_));
  const Nanos time = now();
  if (cpu < last_cpu_) return;  // It has ended.
  if (cpu != last_cpu_) {
    flush(emitter);
    has_stack_ = false;
  }
  unreported_ += static_cast<int64_t>((time - last_time_) - (cpu - last_cpu_));
  last_time_ = time;
  last_cpu_ = cpu;
  if (has_stack_) {
    if (unreported_ >= kRepeatInterval) flush(emitter);
    return;
  }

  const std::string state = read_task_file(tid_, "syscall");
  const bool running = state.starts_with("running");
  if (!running || time - run_delay_read_at_ >= kRunDelayInterval) report_time_without_cpu(time, emitter);
  if (running || unreported_ <= 0) return;

  std::optional<Unwinder::Stack> stack = Unwinder::Stack{{}, format::StackEnd::broken};
  if (const auto registers = parse_blocked_registers(state)) {
    ProcessMemory memory;
    stack = recorder.walk(tid_, *registers, memory, emitter);
  }
  if (!stack || now(cpu_clock_of(tid_)) != cpu) return;
  has_stack_ =
      StackRecorder::emit(head(std::exchange(unreported_, 0), ThreadState::waiting), *stack, emitter);
}

}  // namespace jitscope::capture
