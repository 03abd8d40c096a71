#include "recorder/output/file_series.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "base/error.h"
#include "format/compression.h"
#include "format/series_names.h"

namespace jitscope::recorder {

namespace fs = std::filesystem;

FileSeries::FileSeries(std::string output, const RotationOptions& rotation, format::Session session)
    : output_(std::move(output)),
      rotation_(rotation),
      session_(std::move(session)),
      series_(session_.unix_time),
      first_number_(rotation.interval ? format::last_part_on_disk(output_) + 1 : 0),
      file_(std::in_place, name()),
      writer_([this](std::string_view bytes) { file_->write(bytes); }, format::compress_zstd) {
  std::error_code ignored;
  if (rotation.interval && fs::exists(output_, ignored) && !fs::is_regular_file(output_, ignored))
    throw Error(
        fmt::format("--rotate numbers files after the name that -o gives, and {} is no file", output_));
  begin_file();
}

std::string FileSeries::name() const {
  return rotation_.interval ? format::part_name(output_, fmt::format("{:06}", first_number_ + part_ - 1))
                            : output_;
}

void FileSeries::begin_file() {
  writer_.set_observer(nullptr);
  writer_.write(0, session_);
  if (!rotation_.interval) return;
  writer_.write(0, format::Checkpoint{series_, part_});
  writer_.flush();  // So that a reader finds a file's place at little cost.
  checkpoint_.write(writer_);
  writer_.write(0, format::CheckpointEnd{session_.time});
  writer_.flush();
  writer_.set_observer(&checkpoint_);
}

void FileSeries::close(Nanos time) {
  writer_.write(0, format::End{time});
  writer_.flush();
  publish();
  file_->close();
}

void FileSeries::publish() { file_->publish(OutputFile::Earlier::keep_as_old); }

void FileSeries::rotate(Nanos time) {
  close(time);
  kept_.emplace_back(name(), file_->size());
  ++part_;
  session_.unix_time += time - std::exchange(session_.time, time);
  file_.emplace(name());
  writer_.restart();
  begin_file();
  for (; kept_.size() >= rotation_.keep; kept_.pop_front()) unlink(kept_.front().first.c_str());
  publish();
}

uint64_t FileSeries::size() const {
  uint64_t total = file_ ? file_->size() : 0;
  for (const auto& [name, size] : kept_) total += size;
  return total;
}

}  // namespace jitscope::recorder
