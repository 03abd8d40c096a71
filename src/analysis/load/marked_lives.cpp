#include "analysis/load/marked_lives.h"

#include <algorithm>

#include "analysis/load/loader.h"
#include "analysis/model/marker_range.h"

namespace jitscope::analysis {
namespace {

class LivesInRange final : public LifeSink {
 public:
  LivesInRange(LifeSink& sink, const Selection& range) : sink_(sink), from_(range.from), to_(range.to) {}

  void on_allocation(ProcessId process, const AllocationPoint& at) override {
    sink_.on_allocation(process, at);
  }

  void on_life(const Profile& profile, const Life& life) override {
    if (life.born.time >= from_ && life.born.time < to_) sink_.on_life(profile, life);
  }

 private:
  LifeSink& sink_;
  Nanos from_;
  Nanos to_;
};

}  // namespace

std::unique_ptr<LifeSink> lives_between_markers(std::span<InputFile> files, const Selection& selection,
                                                LifeSink* sink) {
  // The loader gives a sink nothing if any file is imported.
  const auto is_recording = [](const InputFile& file) { return file.kind() == InputFile::Kind::recording; };
  if (sink == nullptr || !selection.has_markers() || !std::all_of(files.begin(), files.end(), is_recording))
    return nullptr;
  const Profile profile = load_files(files, {}, "", {});
  return std::make_unique<LivesInRange>(*sink, resolve_markers(profile, selection).selection);
}

}  // namespace jitscope::analysis
