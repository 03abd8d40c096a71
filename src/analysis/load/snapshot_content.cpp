#include "analysis/load/snapshot_content.h"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>

#include "base/error.h"
#include "format/snapshot_records.h"

namespace jitscope::analysis {
namespace {

[[noreturn]] void fail_to_unpack() {
  const std::string reason = errno_text();
  throw Error(fmt::format("cannot unpack the snapshot into {}: {}; set TMPDIR to a folder with room",
                          std::filesystem::temp_directory_path().string(), reason));
}

class Extractor final : public format::RecordHandler {
 public:
  explicit Extractor(std::span<const Snapshot> snapshots) {
    for (const Snapshot& snapshot : snapshots) {
      std::string path = std::filesystem::temp_directory_path() / "jitscope-XXXXXX";
      const Descriptor& file = files_.emplace_back(mkostemp(path.data(), O_CLOEXEC));
      if (!file) fail_to_unpack();
      unlink(path.c_str());
      Stream out(fdopen(dup(file.get()), "w"), std::fclose);
      if (!out) fail_to_unpack();
      outs_.emplace(std::pair(snapshot.stream, snapshot.number), std::move(out));
    }
  }

  Result on_record(uint32_t stream, format::RecordType type, std::string_view payload) override {
    format::SnapshotData data;
    if (type != format::RecordType::snapshot_data || !format::decode_record(payload, data))
      return Result::handled;
    if (const auto out = outs_.find({stream, data.number}); out != outs_.end())
      std::fwrite(data.bytes.data(), 1, data.bytes.size(), out->second.get());
    return Result::handled;
  }

  void on_damage(bool /*lost_code*/) override {}

  std::vector<Descriptor> finish() {
    for (const auto& [key, out] : outs_) {
      if (std::fflush(out.get()) != 0 || std::ferror(out.get()) != 0) fail_to_unpack();
    }
    for (const Descriptor& file : files_) {
      if (lseek(file.get(), 0, SEEK_SET) != 0) fail_to_unpack();
    }
    return std::move(files_);
  }

 private:
  using Stream = std::unique_ptr<FILE, int (*)(FILE*)>;

  std::vector<Descriptor> files_;
  std::map<std::pair<uint32_t, uint32_t>, Stream> outs_;  // By the stream and the number of a snapshot.
};

}  // namespace

std::vector<Descriptor> extract_snapshots(const RecordingFile& recording,
                                          std::span<const Snapshot> snapshots) {
  Extractor extractor(snapshots);
  recording.read(extractor);
  return extractor.finish();
}

}  // namespace jitscope::analysis
