#include "analysis/load/snapshot_content.h"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <memory>

#include "base/error.h"
#include "format/snapshot_records.h"

namespace jitscope::analysis {
namespace {

class Extractor final : public format::RecordHandler {
 public:
  Extractor(const Snapshot& snapshot, FILE* out) : snapshot_(snapshot), out_(out) {}

  Result on_record(uint32_t stream, format::RecordType type, std::string_view payload) override {
    format::SnapshotData data;
    if (stream == snapshot_.stream && type == format::RecordType::snapshot_data &&
        format::decode_record(payload, data) && data.number == snapshot_.number)
      std::fwrite(data.bytes.data(), 1, data.bytes.size(), out_);
    return Result::handled;
  }

  void on_damage(bool /*lost_code*/) override {}

 private:
  const Snapshot& snapshot_;
  FILE* out_;
};

}  // namespace

Descriptor extract_snapshot(const RecordingFile& recording, const Snapshot& snapshot) {
  std::string path = std::filesystem::temp_directory_path() / "jitscope-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  const int copy = file ? dup(file.get()) : -1;
  const std::unique_ptr<FILE, int (*)(FILE*)> out(copy >= 0 ? fdopen(copy, "w") : nullptr, std::fclose);
  if (file) unlink(path.c_str());
  if (out) {
    Extractor extractor(snapshot, out.get());
    recording.read(extractor);
  }
  if (!out || std::fflush(out.get()) != 0 || std::ferror(out.get()) != 0 ||
      lseek(file.get(), 0, SEEK_SET) != 0)
    throw Error(fmt::format("cannot unpack the snapshot into {}: {}; set TMPDIR to a folder with room", path,
                            errno_text()));
  return file;
}

}  // namespace jitscope::analysis
