#pragma once

// For tests that use the C API as a host would, and read back what it recorded.

#include <gmock/gmock.h>

#include <condition_variable>
#include <jitscope/jitscope.hpp>
#include <map>
#include <mutex>
#include <sstream>

#include "analysis/load/profile_builder.h"

namespace jitscope::testing {

// Streams in memory, which a test can stall or break.
class MemoryStreams {
 public:
  struct Behaviour {
    bool stalled = false;
    int open_error = 0;
    int write_error = 0;
    int close_error = 0;
  };

  static MemoryStreams& get() {
    static auto* streams = new MemoryStreams;
    return *streams;
  }

  void set(const Behaviour& behaviour) {
    const std::lock_guard lock(mutex_);
    behaviour_ = behaviour;
    changed_.notify_all();
  }

  std::string content(const std::string& name) {
    const std::lock_guard lock(mutex_);
    return files_.at("prefix-" + name);
  }

  int stalled_writes() {
    const std::lock_guard lock(mutex_);
    return stalled_writes_;
  }

  int open_count() {
    const std::lock_guard lock(mutex_);
    return open_count_;
  }

 private:
  MemoryStreams() {
    const jitscope_streams streams{sizeof streams, "prefix-", this, open, write, close};
    EXPECT_EQ(jitscope_set_streams(&streams), JITSCOPE_OK);
  }

  static int open(void* context, const char* name, void** stream) {
    auto& self = *static_cast<MemoryStreams*>(context);
    const std::lock_guard lock(self.mutex_);
    if (self.behaviour_.open_error != 0) return self.behaviour_.open_error;
    *stream = &(self.files_[name] = "");
    ++self.open_count_;
    return 0;
  }

  static int write(void* stream, const void* data, size_t size) {
    MemoryStreams& self = get();
    std::unique_lock lock(self.mutex_);
    ++self.stalled_writes_;
    self.changed_.wait(lock, [&] { return !self.behaviour_.stalled; });
    --self.stalled_writes_;
    if (self.behaviour_.write_error == 0)
      static_cast<std::string*>(stream)->append(static_cast<const char*>(data), size);
    return self.behaviour_.write_error;
  }

  static int close(void* /*stream*/) {
    const std::lock_guard lock(get().mutex_);
    --get().open_count_;
    return get().behaviour_.close_error;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  Behaviour behaviour_;
  std::map<std::string, std::string> files_;
  int open_count_ = 0;
  int stalled_writes_ = 0;
};

inline jitscope_code code_at(uint64_t start, uint64_t size, std::string_view name) {
  return {.struct_size = sizeof(jitscope_code), .start = start, .size = size, .function = {text(name)}};
}

inline jitscope_status add_code(uint64_t start, uint64_t size, std::string_view name) {
  const jitscope_code code = code_at(start, size, name);
  return jitscope_code_added(&code);
}

class ApiTest : public ::testing::Test {
 protected:
  void TearDown() override {
    streams.set({});
    for (const auto output : {JITSCOPE_OUTPUT_RECORDING, JITSCOPE_OUTPUT_PERF_MAP, JITSCOPE_OUTPUT_JITDUMP})
      jitscope_stop(output);
    jitscope_keep_code(0);
    jitscope_watch_allocations(nullptr, nullptr, nullptr);
    jitscope_set_entry_hook(nullptr);
    EXPECT_EQ(streams.open_count(), 0);
  }

  static void start(jitscope_options options = {.flags = JITSCOPE_NO_SAMPLES},
                    jitscope_output output = JITSCOPE_OUTPUT_RECORDING) {
    options.struct_size = sizeof options;
    ASSERT_EQ(jitscope_start(output, &options), JITSCOPE_OK);
  }

  static jitscope_output_state state(jitscope_output output = JITSCOPE_OUTPUT_RECORDING) {
    auto result = make<jitscope_output_state>();
    EXPECT_EQ(jitscope_get_state(output, &result), JITSCOPE_OK);
    return result;
  }

  analysis::Profile stop() {
    EXPECT_EQ(jitscope_stop(JITSCOPE_OUTPUT_RECORDING), JITSCOPE_OK);
    std::istringstream input(streams.content("profile.jitscope"));
    analysis::Profile profile =
        analysis::load_profile(input, "test", {.timeline = true, .code_history = true, .allocations = true});
    EXPECT_TRUE(profile.file.complete());
    EXPECT_THAT(profile.file.problems, ::testing::IsEmpty());
    return profile;
  }

  static format::Counter counter(const analysis::Profile& profile, std::string_view name) {
    for (const format::Counter& each : profile.processes.at(0).counters) {
      if (each.name == name) return each;
    }
    ADD_FAILURE() << "no counter " << name;
    return {};
  }

  MemoryStreams& streams = MemoryStreams::get();
};

}  // namespace jitscope::testing
