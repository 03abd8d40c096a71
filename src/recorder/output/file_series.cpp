#include "recorder/output/file_series.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <filesystem>
#include <fstream>
#include <utility>

#include "base/error.h"
#include "format/compression.h"
#include "format/reader.h"

namespace jitscope::recorder {
namespace {

// Samples are left out. A checkpoint keeps only those of waiting threads, and each window takes new ones.
class CheckpointReader final : public format::RecordHandler {
 public:
  CheckpointReader(Checkpoint& checkpoint, const std::set<std::string>& passing_warnings)
      : checkpoint_(checkpoint), passing_warnings_(passing_warnings) {}

  Result on_record(uint32_t stream, format::RecordType type, std::string_view payload) override {
    format::Warning warning;
    const bool is_passing = type == format::RecordType::warning && format::decode_record(payload, warning) &&
                            passing_warnings_.contains(std::string(warning.message));
    if (!is_passing) checkpoint_.on_record(stream, type, payload);
    return Result::handled;
  }

  void on_allocation(uint32_t stream, const format::Allocation& allocation) override {
    checkpoint_.on_allocation(stream, allocation);
  }

  void on_damage(bool /*lost_code*/) override {}

 private:
  Checkpoint& checkpoint_;
  const std::set<std::string>& passing_warnings_;
};

}  // namespace

FileSeries::FileSeries(const std::string& name, const RotationOptions& rotation, format::Session session)
    : rotation_(rotation),
      session_(std::move(session)),
      place_{session_.unix_time, 1},
      has_checkpoint_(rotation.interval.has_value()),
      writer_(
          [this](std::string_view bytes) {
            if (file_) file_->write(bytes);
          },
          format::compress_zstd) {
  create(name);
  replaced_a_file_ = file_->replaces_a_file();
  begin_file();
}

void FileSeries::create(const std::string& name) {
  name_ = name;
  if (name.empty()) memory_ = Descriptor(memfd_create("recording", MFD_CLOEXEC));
  if (name.empty() && !memory_) throw Error("cannot keep the recording in memory: " + errno_text());
  file_.emplace(name.empty() ? path_of(memory_) : name);
  ++files_;
}

void FileSeries::begin_file() {
  writer_.restart();
  writer_.set_observer(nullptr);
  writer_.write(0, session_);
  if (!has_checkpoint_) return;
  writer_.write(0, place_);
  writer_.flush();  // So that a reader finds a file's place at little cost.
  checkpoint_.write(writer_);
  writer_.write(0, format::CheckpointEnd{session_.time});
  writer_.flush();
  writer_.set_observer(&checkpoint_);
}

void FileSeries::publish() {
  if (file_) file_->publish(OutputFile::Earlier::keep_as_old);
}

void FileSeries::close(Nanos time, std::span<const std::string> warnings) {
  if (!file_) return;
  writer_.set_observer(nullptr);
  for (const std::string& warning : warnings) writer_.write(0, format::Warning{warning});
  writer_.write(0, format::End{time});
  writer_.flush();
  if (has_checkpoint_) writer_.set_observer(&checkpoint_);
  publish();
  if (!has_checkpoint_) {
    closed_ = file_->duplicate();
    passing_warnings_.insert(warnings.begin(), warnings.end());
  }
  if (rotation_.finished != nullptr) rotation_.finished->add(file_->duplicate());
  file_->close();
  if (!name_.empty()) kept_.emplace_back(name_, file_->size());
  file_.reset();
}

void FileSeries::keep_checkpoint() {
  if (std::exchange(has_checkpoint_, true)) return;
  std::ifstream input(path_of(closed_), std::ios::binary);
  CheckpointReader reader(checkpoint_, passing_warnings_);
  if (!input || !format::read_recording(input, name_, reader).complete())
    throw Error(fmt::format("cannot read {} back, which another window needs", name_));
  closed_.reset();
  writer_.set_observer(&checkpoint_);
}

void FileSeries::begin_next(const std::string& name, Nanos time) {
  session_.unix_time += time - std::exchange(session_.time, time);
  if (place_.part == 1) place_.series = session_.unix_time;
  writer_.flush();  // What came while no file was open.
  create(name);
  begin_file();
  for (; kept_.size() >= rotation_.keep; kept_.pop_front()) unlink(kept_.front().first.c_str());
  publish();
}

// Readers skip the checkpoint of a file that continues another, so they would miss what happened in between.
void FileSeries::open(const std::string& name, Nanos time) {
  place_.part = 1;
  begin_next(name, time);
}

void FileSeries::rotate(const std::string& name, Nanos time) {
  close(time);
  ++place_.part;
  begin_next(name, time);
}

void FileSeries::start_again(Nanos time) {
  close(time);
  keep_checkpoint();
  // If the user has removed the file, there is nothing to keep.
  std::error_code ignored;
  const std::filesystem::path target = std::filesystem::canonical(name_, ignored);
  std::filesystem::rename(target, target.string() + ".paused", ignored);
  kept_.clear();
  files_ = 0;
  open(target.empty() ? name_ : target.string(), time);
}

uint64_t FileSeries::size() const {
  uint64_t total = file_ ? file_->size() : 0;
  for (const auto& [name, size] : kept_) total += size;
  return total;
}

}  // namespace jitscope::recorder
