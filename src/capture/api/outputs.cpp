// Starting and stopping the outputs that the process writes itself.

#include <bit>
#include <cstdio>
#include <cstdlib>

#include "base/immortal.h"
#include "capture/allocations/heap_trace.h"
#include "capture/api/api.h"
#include "capture/api/process.h"
#include "capture/output/own_recording.h"
#include "capture/output/perf_output.h"

namespace jitscope::api {
namespace {

using namespace capture;

constexpr size_t kMinBufferSize = size_t{16} << 10;
constexpr size_t kMaxBufferSize = size_t{1} << 30;
constexpr uint32_t kMaxHz = 20'000;
constexpr uint32_t kOutputFlags = 2 * JITSCOPE_CALLS_SYSTEM_CLOCK - 1;
constexpr Nanos kExitTimeout = 5 * kSecond;

struct Slot {
  std::mutex change_mutex;  // Held while it starts or stops, which a slow stream can make long.
  std::mutex mutex;         // For the rest.
  std::shared_ptr<Output> output;
  jitscope_output_state last{};  // Stands while there is no output.

  std::shared_ptr<Output> get() {
    const std::lock_guard lock(mutex);
    return output;
  }

  void set(std::shared_ptr<Output> next, const jitscope_output_state& state = {}) {
    const std::lock_guard lock(mutex);
    output = std::move(next);
    last = state;
  }
};

constinit Immortal<std::array<Slot, 3>> slots;
constinit std::atomic<const Destination*> destination = nullptr;  // Set once.

Slot* slot_of(jitscope_output output) {
  return static_cast<size_t>(output) < slots->size() ? &(*slots)[output] : nullptr;
}

// A child that ran no fork handler still has the slots, but not their threads.
constinit std::atomic<pid_t> starting_process = 0;

void finish_at_exit() {
  if (is_in_callback() || getpid() != starting_process) return;
  if (!is_under_recorder()) end_heap_trace(WaitPolicy::brief);
  for (Slot& slot : *slots) {
    if (const auto output = slot.get()) output->ask_to_stop(Output::Stop::exiting);
  }
  const Nanos deadline = now() + kExitTimeout;
  for (Slot& slot : *slots) {
    const Nanos time = std::min(now(), deadline);
    if (const auto output = slot.get()) output->await_end(deadline - time);
  }
}

bool is_valid(const jitscope_options& options) {
  const size_t size = options.buffer_size;
  return (size == 0 || (size >= kMinBufferSize && size <= kMaxBufferSize)) && options.hz <= kMaxHz &&
         (options.flags & ~kOutputFlags) == 0 &&
         static_cast<unsigned>(options.when_full) <= JITSCOPE_WHEN_FULL_DROP;
}

std::unique_ptr<Stream> open_stream(jitscope_output output, const char* given_name) {
  const std::string pid = std::to_string(getpid());
  std::string folder;
  std::string name = "profile.jitscope";
  if (output == JITSCOPE_OUTPUT_PERF_MAP) {
    folder = "/tmp/";
    name = "perf-" + pid + ".map";
  } else if (output == JITSCOPE_OUTPUT_JITDUMP) {
    folder = view(secure_getenv("JITDUMPDIR"));
    if (!folder.empty()) folder += '/';
    name = "jit-" + pid + ".dump";
  }
  const bool is_named = !view(given_name).empty();
  const Destination* chosen = destination;
  return std::make_unique<Stream>(
      chosen != nullptr ? *chosen : Destination(), is_named ? "" : folder, is_named ? given_name : name,
      is_named || output == JITSCOPE_OUTPUT_RECORDING ? Stream::Earlier::keep_as_old
                                                      : Stream::Earlier::replace);
}

OwnRecording::Options recording_options(const jitscope_options& options, size_t buffer_size,
                                        WaitPolicy wait_policy) {
  const auto has = [&](uint32_t flags) { return (options.flags & flags) != 0; };
  const uint32_t hz = options.hz != 0 ? options.hz : 1000;
  return {.ring_size = std::bit_floor(buffer_size),
          .wait_policy = wait_policy,
          .sampling = {has(JITSCOPE_NO_SAMPLES) ? 0 : hz, has(JITSCOPE_WALL),
                       has(JITSCOPE_CPU_TIMER) ? format::Sampler::cpu_timer : format::Sampler::perf_event},
          .calls = {has(JITSCOPE_CALLS | JITSCOPE_CALLS_TIMELINE) || options.calls != nullptr,
                    has(JITSCOPE_CALLS_TIMELINE), has(JITSCOPE_CALLS_SYSTEM_CLOCK),
                    std::string(view(options.calls))},
          .paused = has(JITSCOPE_START_PAUSED),
          .process = describe_process()};
}

std::shared_ptr<Output> make_output(jitscope_output output, const jitscope_options& options) {
  const size_t buffer_size = options.buffer_size != 0 ? options.buffer_size : kDefaultRingSize;
  const WaitPolicy wait_policy =
      options.when_full == JITSCOPE_WHEN_FULL_BLOCK ? WaitPolicy::endless : WaitPolicy::none;
  auto stream = open_stream(output, options.name);
  if (output == JITSCOPE_OUTPUT_RECORDING) {
    return std::make_shared<OwnRecording>(std::move(stream),
                                          recording_options(options, buffer_size, wait_policy));
  }
  const auto format =
      output == JITSCOPE_OUTPUT_JITDUMP ? PerfOutput::Format::jitdump : PerfOutput::Format::perf_map;
  return std::make_shared<PerfOutput>(std::move(stream), format, buffer_size, wait_policy);
}

jitscope_status set_paused(bool paused) {
  if (is_in_callback() || is_under_recorder()) return JITSCOPE_BUSY;
  const auto recording = std::static_pointer_cast<OwnRecording>(slot_of(JITSCOPE_OUTPUT_RECORDING)->get());
  try {
    return recording && recording->set_paused(paused) ? JITSCOPE_OK : JITSCOPE_NOT_RECORDING;
  } catch (const std::exception& failure) {
    errno = error_of(failure);
    return JITSCOPE_SYSTEM_ERROR;
  }
}

}  // namespace

jitscope_status set_streams(const jitscope_streams* streams) {
  const auto given = read_struct(streams);
  if (!given || (given->open == nullptr) != (given->write == nullptr) ||
      (given->open == nullptr) != (given->close == nullptr)) {
    return JITSCOPE_INVALID_ARGUMENT;
  }
  return guarded([&] {
    auto chosen = std::make_unique<const Destination>(Destination{std::string(view(given->prefix)), *given});
    if (const Destination* none = nullptr; !destination.compare_exchange_strong(none, chosen.get()))
      return JITSCOPE_BUSY;
    [[maybe_unused]] const Destination* kept = chosen.release();
    return JITSCOPE_OK;
  });
}

jitscope_status start(jitscope_output output, const jitscope_options* options) {
  const auto given = options != nullptr ? read_struct(options) : jitscope_options();
  Slot* slot = slot_of(output);
  if (slot == nullptr || !given || !is_valid(*given)) return JITSCOPE_INVALID_ARGUMENT;
  if (is_in_callback() || has_other_release()) return JITSCOPE_BUSY;
  if (output == JITSCOPE_OUTPUT_RECORDING && guarded(join_recorder) == JITSCOPE_OK) return JITSCOPE_BUSY;

  const std::lock_guard lock(slot->change_mutex);
  if (const auto earlier = slot->get(); earlier && earlier->state().running != 0) return JITSCOPE_BUSY;
  // It is registered this late so that it runs before the host destroys what its callbacks use.
  [[maybe_unused]] static const int registered = std::atexit(finish_at_exit);
  starting_process = getpid();
  jitscope_output_state failed{};
  try {
    const auto made = make_output(output, *given);
    made->start();
    slot->set(made);
    return JITSCOPE_OK;
  } catch (const std::exception& failure) {
    record_failure(failure, failed);
  }
  slot->set(nullptr, failed);
  errno = failed.error;
  return JITSCOPE_SYSTEM_ERROR;
}

jitscope_status pause() { return set_paused(true); }

jitscope_status resume() { return set_paused(false); }

jitscope_status stop(jitscope_output output) {
  Slot* slot = slot_of(output);
  if (slot == nullptr) return JITSCOPE_INVALID_ARGUMENT;
  if (is_in_callback() || (output == JITSCOPE_OUTPUT_RECORDING && is_under_recorder())) return JITSCOPE_BUSY;
  const std::lock_guard lock(slot->change_mutex);
  const auto running = slot->get();
  if (!running) return JITSCOPE_NOT_RECORDING;
  if (output == JITSCOPE_OUTPUT_RECORDING) end_heap_trace(WaitPolicy::endless);
  running->ask_to_stop(Output::Stop::asked);
  running->await_end();
  const jitscope_output_state state = running->state();
  slot->set(nullptr, state);
  if (state.error == 0) return JITSCOPE_OK;
  errno = state.error;
  return JITSCOPE_SYSTEM_ERROR;
}

jitscope_status get_state(jitscope_output output, jitscope_output_state* state) {
  Slot* slot = slot_of(output);
  if (slot == nullptr || state == nullptr || state->struct_size < sizeof *state)
    return JITSCOPE_INVALID_ARGUMENT;
  const size_t struct_size = state->struct_size;
  const std::lock_guard lock(slot->mutex);
  *state = slot->output ? slot->output->state() : slot->last;
  state->struct_size = struct_size;
  return JITSCOPE_OK;
}

void start_outputs_named_in_environment() {
  for (std::string_view names = view(secure_getenv("JITSCOPE_PERF")); !names.empty();) {
    const std::string name(names.substr(0, names.find_first_of(", ")));
    names.remove_prefix(std::min(name.size() + 1, names.size()));
    if (name.empty()) continue;
    // Whoever set the variable has no other way to learn why nothing came of it.
    const jitscope_output output = name == "jitdump" ? JITSCOPE_OUTPUT_JITDUMP : JITSCOPE_OUTPUT_PERF_MAP;
    jitscope_output_state state{.struct_size = sizeof state};
    if (name != "jitdump" && name != "map" && name != "perf-map") {
      std::fprintf(stderr, "jitscope: JITSCOPE_PERF takes perf-map and jitdump, not %s\n", name.c_str());
    } else if (start(output, nullptr) == JITSCOPE_SYSTEM_ERROR && get_state(output, &state) == JITSCOPE_OK) {
      std::fprintf(stderr, "jitscope: %s\n", state.message);
    }
  }
}

void forget_outputs_after_fork() { slots.start_afresh(); }

}  // namespace jitscope::api
