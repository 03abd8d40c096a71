#include "format/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "format/allocation_codec.h"
#include "format/chunk.h"
#include "format/compression.h"
#include "format/sample_codec.h"

namespace jitscope::format {
namespace {

constexpr uint64_t kMaxDamageMessages = 5;

// A stream with look-ahead, so that pipes work as well as files.
class Window {
 public:
  explicit Window(std::istream& input) : input_(input) {}

  // The next `size` bytes, or fewer at the end of the input.
  std::string_view peek(size_t size) {
    constexpr size_t kBlock = 1U << 16;
    while (buffer_.size() - start_ < size && input_) {
      buffer_.erase(0, std::exchange(start_, 0));
      const size_t held = buffer_.size();
      buffer_.resize(held + kBlock);
      input_.read(buffer_.data() + held, kBlock);
      buffer_.resize(held + input_.gcount());
    }
    return std::string_view(buffer_).substr(start_, size);
  }

  void skip(size_t size) {
    start_ += size;
    offset_ += size;
  }

  uint64_t offset() const { return offset_; }

 private:
  std::istream& input_;
  std::string buffer_;
  size_t start_ = 0;
  uint64_t offset_ = 0;
};

class Reader {
 public:
  Reader(std::istream& input, RecordHandler& handler) : window_(input), handler_(handler) {}

  ReadReport read(const std::string& name) {
    read_file_header(name);
    while (read_chunk()) {
    }
    if (report_.unknown_records > 0) {
      problem(fmt::format("{} records of unknown types were skipped; a newer jitscope may show more",
                          report_.unknown_records));
    }
    if (report_.malformed_records > 0) {
      problem(fmt::format("{} malformed records were skipped", report_.malformed_records));
    }
    if (blocks_.lost_stacks() > 0) {
      problem(fmt::format("{} later samples have no stack, since it was stored in what was skipped",
                          blocks_.lost_stacks()));
    }
    report_.bytes = window_.offset();
    return report_;
  }

 private:
  void problem(std::string text) { report_.problems.push_back(std::move(text)); }

  void damage(uint64_t offset, std::string_view cause) {
    after_damage_ = true;
    if (++report_.damaged_chunks > kMaxDamageMessages) return;
    problem(fmt::format("the chunk at byte {} is damaged ({}) and was skipped", offset, cause));
  }

  void read_file_header(const std::string& name) {
    const std::string_view header = window_.peek(kFileHeaderSize);
    if (header.empty()) throw Error(fmt::format("{} is empty", name));
    if (!kFileMagic.starts_with(header.substr(0, kFileMagic.size()))) {
      throw Error(fmt::format("{} is not a jitscope recording; make one with `jitscope record`", name));
    }
    if (header.size() < kFileHeaderSize) {
      throw Error(fmt::format("{} is cut at byte {}, inside its header", name, header.size()));
    }
    std::memcpy(&report_.version, header.data() + kFileMagic.size(), sizeof report_.version);
    if (report_.version == 0 || report_.version > kVersion) {
      throw Error(fmt::format("{} has format version {}, and this jitscope reads up to {}; upgrade it", name,
                              report_.version, kVersion));
    }
    window_.skip(kFileHeaderSize);
  }

  bool read_chunk() {
    const uint64_t offset = window_.offset();
    const std::string_view head = window_.peek(sizeof(ChunkHeader));
    if (head.size() < sizeof(ChunkHeader)) return finish(head.size());
    const auto header = parse_chunk_header(head);
    if (!header) {
      damage(offset, "bad header");
      skip_to_next_chunk();
      return true;
    }
    const size_t size = sizeof(ChunkHeader) + header->stored_size;
    const std::string_view chunk = window_.peek(size);
    if (chunk.size() < size) return finish(chunk.size());

    std::string records;
    try {
      records = unpack_chunk(*header, chunk.substr(sizeof(ChunkHeader)));
    } catch (const Error& error) {
      damage(offset, error.what());
      // Bytes may be missing from it, so the next chunk can start before this one should end.
      window_.skip(sizeof(ChunkHeader));
      skip_to_next_chunk();
      return true;
    }
    window_.skip(size);
    ++report_.chunks;
    const bool lost_code =
        std::exchange(code_records_, header->code_records_before) != header->code_records_before;
    if (lost_code)
      problem("code events were lost with a chunk, so code from before it is unknown in later samples");
    if (std::exchange(after_damage_, false) || lost_code) handler_.on_damage(lost_code);
    read_records(records);
    return true;
  }

  void skip_to_next_chunk() {
    for (;; window_.skip(1)) {
      const std::string_view head = window_.peek(sizeof(ChunkHeader));
      if (head.empty() || parse_chunk_header(head)) return;
    }
  }

  bool finish(size_t leftover) {
    window_.skip(leftover);
    if (!report_.ended) {
      problem(fmt::format("the file is cut at byte {}: it was truncated, or is still being written",
                          window_.offset()));
    } else if (leftover > 0) {
      problem(fmt::format("{} bytes after the end of the recording were ignored", leftover));
    }
    return false;
  }

  void read_records(std::string_view records) {
    SampleDecoder samples;
    bool samples_ok = true;  // Each builds on those before it.
    AllocationDecoder allocations;
    bool allocations_ok = true;
    Stream stream;
    uint64_t position = 0;
    for (Decoder decoder(records); !decoder.done(); read_samples(stream.id, position++)) {
      const auto type = static_cast<RecordType>(std::min<uint64_t>(decoder.integer(), UINT32_MAX));
      const std::string_view payload = decoder.text();
      bool ok = true;
      if (!decoder.ok()) {
        ok = false;
      } else if (type == RecordType::stream) {
        ok = decode_record(payload, stream);
      } else if (type == RecordType::sample_block) {
        read_samples(stream.id, UINT64_MAX);
        ok = blocks_.start(payload);
        position = 0;
      } else if (type == RecordType::sample) {
        ok = samples_ok = samples_ok && samples.decode(payload, sample_);
        if (ok) handler_.on_version_1_sample(stream.id, sample_);
      } else if (type == RecordType::allocation) {
        ok = allocations_ok = allocations_ok && allocations.decode(payload, allocation_);
        if (ok) handler_.on_allocation(stream.id, allocation_);
      } else {
        if (changes_code(type)) ++code_records_;
        if (type == RecordType::end) report_.ended = true;
        const auto result = handler_.on_record(stream.id, type, payload);
        if (result == RecordHandler::Result::unknown) ++report_.unknown_records;
        ok = result != RecordHandler::Result::malformed;
      }
      if (!ok) ++report_.malformed_records;
    }
    read_samples(stream.id, UINT64_MAX);
  }

  void read_samples(uint32_t stream, uint64_t position) {
    for (StoredSample sample; blocks_.is_due(position);)
      blocks_.read(sample) ? handler_.on_sample(stream, sample) : void(++report_.malformed_records);
  }

  Window window_;
  RecordHandler& handler_;
  ReadReport report_;
  SampleBlockReader blocks_;
  Sample sample_;
  Allocation allocation_;
  uint64_t code_records_ = 0;
  bool after_damage_ = false;
};

}  // namespace

ReadReport read_recording(std::istream& input, const std::string& name, RecordHandler& handler) {
  return Reader(input, handler).read(name);
}

Checkpoint place_in_series(std::string_view head) {
  head.remove_prefix(std::min(head.size(), kFileHeaderSize));
  const auto header = parse_chunk_header(head);
  if (!header || head.size() - sizeof *header < header->stored_size) return {};
  std::string records;
  try {
    records = unpack_chunk(*header, head.substr(sizeof *header, header->stored_size));
  } catch (const Error&) {
    return {};  // Reading the file will report it.
  }
  Decoder decoder(records);
  decoder.integer();  // The session.
  decoder.text();
  Checkpoint place;
  const bool is_part = decoder.integer() == static_cast<uint64_t>(kTypeOf<Checkpoint>);
  return is_part && decode_record(decoder.text(), place) ? place : Checkpoint();
}

}  // namespace jitscope::format
