#include "recorder/output/checkpoint.h"

#include <gmock/gmock.h>

#include "support/random.h"
#include "support/test_recording.h"

namespace jitscope::testing {
namespace {

using analysis::Profile;

// Writes the same records into one file, and into a series.
class Twins {
 public:
  Twins() {
    whole_.write(0, format::Session{.time = 1});
    begin();
    write(format::Process{.pid = 7});
    write(format::AllocationSampling{1, true, 1});
  }

  template <class Record>
  void write(const Record& record) {
    whole_.write(1, record);
    series_.write(1, record);
  }

  void rotate() {
    end_part();
    parts_.emplace_back();
    series_.restart();
    begin();
  }

  void finish() {
    end_part();
    whole_.flush();
  }

  const std::string& whole() const { return bytes_; }
  const std::vector<std::string>& parts() const { return parts_; }

 private:
  void begin() {
    series_.set_observer(nullptr);
    series_.write(0, format::Session{.time = 1});
    series_.write(0, format::Checkpoint{9, parts_.size()});
    checkpoint_.write(series_);
    series_.write(0, format::CheckpointEnd{1});
    series_.set_observer(&checkpoint_);
  }

  void end_part() {
    series_.write(1, format::ProcessEnd{1, format::Ending::running, 0, 0, true});
    series_.write(0, format::End{1});
    series_.flush();
  }

  std::string bytes_;
  std::vector<std::string> parts_ = {""};
  format::Writer whole_{[this](std::string_view bytes) { bytes_ += bytes; }, nullptr};
  format::Writer series_{[this](std::string_view bytes) { parts_.back() += bytes; }, nullptr};
  recorder::Checkpoint checkpoint_;
};

void play(Twins& twins, Random& random) {
  const auto place = [&] { return (1 + random.below(12)) * 0x100; };
  const auto sample = [&](Nanos time) { return format::Sample{{time, 7, 8}, {place() + 1, place() + 2}}; };
  uint64_t objects = 0;
  for (Nanos time = 2; time < 400; ++time) {
    const std::string name = "f" + std::to_string(time);
    std::string id;
    format::encode(id, zigzag(random.below(objects + 1)));
    switch (random.below(10)) {
      case 0:
      case 1:
        twins.write(
            format::CodeAdded{.time = time, .tid = 7, .start = place(), .size = 0x100, .function = {name}});
        break;
      case 2: twins.write(format::CodeMoved{time, place(), place(), 0x100}); break;
      case 3: twins.write(format::CodeRemoved{time, place(), 0x100}); break;
      case 4: twins.write(format::Allocation{{++objects}, {}, sample(time)}); break;
      case 5: twins.write(format::ObjectEvents{time, format::ObjectEvent::freed, id}); break;
      default: twins.write(sample(time));
    }
    if (random.one_in(50)) twins.rotate();
  }
  twins.finish();
}

// Each with the function that allocated it.
std::map<uint64_t, std::string> living_objects(const Profile& profile) {
  std::map<uint64_t, std::string> objects;
  for_each_object(profile, [&](const analysis::Allocation& object) {
    const analysis::FrameId frame = profile.stacks[object.stack].frame;
    if (object.is_alive())
      objects[object.id] = profile.is_managed(frame) ? profile.function_of(frame).name : "";
  });
  return objects;
}

TEST(Checkpoint, LetsEachFileStandAloneAndAllBeOne) {
  for (uint64_t seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Twins twins;
    play(twins, random);
    const Profile whole = load(twins.whole());

    std::vector<std::string> stacks;
    std::vector<analysis::RecordingFile> files;
    for (const std::string& part : twins.parts()) {
      for (const std::string& stack : stacks_of(load(part))) stacks.push_back(stack);
      files.push_back({"part", [&](format::RecordHandler& handler) {
                         std::istringstream input(part);
                         return format::read_recording(input, "part", handler);
                       }});
    }
    EXPECT_EQ(stacks, stacks_of(whole));
    EXPECT_EQ(living_objects(load(twins.parts().back())), living_objects(whole));

    const Profile joined = analysis::load_profile(files, {.allocations = true});
    EXPECT_EQ(stacks_of(joined), stacks_of(whole));
    EXPECT_EQ(living_objects(joined), living_objects(whole));
    EXPECT_EQ(joined.loads.size(), whole.loads.size());
    EXPECT_EQ(joined.allocations.size(), whole.allocations.size());
  }
}

}  // namespace
}  // namespace jitscope::testing
