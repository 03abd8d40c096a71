// repeat_samples SAMPLES <IN >OUT: lengthens the recording of one process, by going through its samples again
// and again before it ends.

#include <cstdlib>
#include <iostream>
#include <vector>

#include "format/compression.h"
#include "format/reader.h"
#include "format/writer.h"

namespace {

using namespace jitscope::format;

class Repeater final : public RecordHandler {
 public:
  explicit Repeater(size_t wanted) : wanted_(wanted) {}

  Result on_record(uint32_t stream, RecordType type, std::string_view payload) override {
    if (type == RecordType::process_end) repeat(stream);
    writer_.write_encoded(stream, type, payload);
    if (type == RecordType::end) writer_.flush();
    return Result::handled;
  }
  void on_sample(uint32_t stream, const StoredSample& sample) override {
    samples_.push_back({sample.head, sample.tree->frames_of(sample.node)});
    writer_.write(stream, samples_.back());
  }
  void on_allocation(uint32_t stream, const Allocation& allocation) override {
    writer_.write(stream, allocation);
  }
  void on_damage(bool /*lost_code*/) override { std::abort(); }

 private:
  void repeat(uint32_t stream) {
    if (samples_.empty()) return;
    const uint64_t period = samples_.back().head.time - samples_.front().head.time;
    for (size_t i = samples_.size(); i < wanted_; ++i) {
      Sample& sample = samples_[i % samples_.size()];
      sample.head.time += period;
      writer_.write(stream, sample);
    }
  }

  size_t wanted_;
  std::vector<Sample> samples_;
  Writer writer_{[](std::string_view bytes) { std::cout << bytes; }, compress_zstd};
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  Repeater repeater(std::strtoull(argv[1], nullptr, 10));
  return read_recording(std::cin, "standard input", repeater).ended && std::cout.flush() ? 0 : 1;
}
