#include "symbols/annotator.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "format/call_records.h"
#include "symbols/source_map_file.h"

namespace jitscope::symbols {
namespace {

using format::RecordType;

template <class Record, class Use>
bool decode_then(std::string_view payload, Use use) {
  Record record;
  if (!format::decode_record(payload, record)) return false;
  use(record);
  return true;
}

// A script that was rebuilt between two processes has the same URL and another map.
size_t version_of(const std::string& file, const std::string& url) {
  std::error_code ignored;
  const auto modified = std::filesystem::last_write_time(file, ignored).time_since_epoch().count();
  return std::hash<std::string>()(url) ^ static_cast<size_t>(modified);
}

}  // namespace

Annotator::Annotator(format::Writer& writer, Warn warn)
    : writer_(writer), warn_(warn), natives_(std::move(warn)) {}

bool Annotator::write(uint32_t stream, RecordType type, std::string_view payload) {
  if (type == RecordType::source_map_url) {
    return decode_then<format::SourceMapUrl>(payload, [&](const auto& record) { on_url(stream, record); });
  }
  if (!follow(streams_[stream], type, payload)) return false;
  writer_.write_encoded(stream, type, payload);
  return true;
}

bool Annotator::follow(Stream& stream, RecordType type, std::string_view payload) {
  const auto apply = [&](const auto& record) { stream.code.apply(record); };
  const bool skip = !stream.has_source_maps;
  switch (type) {
    case RecordType::module: stream.annotated.clear(); return decode_then<format::Module>(payload, apply);
    case RecordType::binary: stream.annotated.clear(); return decode_then<format::Binary>(payload, apply);
    case RecordType::label: return skip || decode_then<format::Label>(payload, apply);
    case RecordType::code_added: return skip || decode_then<format::CodeAdded>(payload, apply);
    case RecordType::code_moved: return skip || decode_then<format::CodeMoved>(payload, apply);
    case RecordType::code_removed: return skip || decode_then<format::CodeRemoved>(payload, apply);
    case RecordType::gc_begin: return decode_then<format::GcBegin>(payload, apply);
    case RecordType::gc_end: return decode_then<format::GcEnd>(payload, apply);
    case RecordType::thread:
      return decode_then<format::Thread>(payload, [&](const auto& record) {
        if (record.event == format::ThreadEvent::ended) stream.code.forget_thread(record.tid);
      });
    case RecordType::deopt:
      return decode_then<format::Deopt>(payload, [&](const auto& record) {
        annotate(stream.code.find(record.address));
        write_source_map(stream.code.make_function(record.function)->source_map);
      });
    case RecordType::call_function:
      return decode_then<format::CallFunction>(payload, [&](const auto& record) {
        write_source_map(stream.code.make_function(record.function)->source_map);
      });
    case RecordType::allocation_sampling:
    case RecordType::object_typed:
    case RecordType::object_events:
    case RecordType::marking_started:
    case RecordType::heap_collected:
    case RecordType::snapshot_begin:
    case RecordType::snapshot_data:
    case RecordType::snapshot_end:
    case RecordType::trace_begin:
    case RecordType::trace_events:
    case RecordType::not_traced:
    case RecordType::call_glob:
    case RecordType::marker:
    case RecordType::warning:
    case RecordType::sampling:
    case RecordType::symbol_rule: return true;
    default: return false;  // The rest are the recorder's own.
  }
}

void Annotator::write(uint32_t stream, const format::Sample& sample) {
  Stream& own = streams_[stream];
  annotate(own, std::span(sample.frames).subspan(own.code.unchanged_frames(sample)));
  writer_.write(stream, sample);
}

void Annotator::write(uint32_t stream, const format::Allocation& allocation) {
  annotate(streams_[stream], std::span(allocation.site.frames).subspan(allocation.known_frames));
  writer_.write(stream, allocation);
}

void Annotator::annotate(Stream& stream, std::span<const Address> frames) {
  constexpr size_t kMaxRemembered = 1U << 18;
  if (stream.annotated.size() > kMaxRemembered) stream.annotated.clear();
  for (const Address frame : frames) {
    const bool may_need_map = stream.has_source_maps && !pending_maps_.empty();
    if (stream.annotated.intern(frame).is_new || may_need_map) annotate(stream.code.find(frame));
  }
}

void Annotator::on_url(uint32_t stream_id, const format::SourceMapUrl& record) {
  Stream& stream = streams_[stream_id];
  const std::string file(record.file);
  std::string& partial = stream.partial_urls[file];
  if (record.offset == 0) partial.clear();
  if (record.offset == partial.size()) partial += record.piece;
  if (partial.size() < record.total_size) return;
  std::string url = std::move(partial);
  stream.partial_urls.erase(file);

  uint32_t id = 0;
  if (is_worth_loading(file, url)) {
    const auto [entry, is_new] = map_ids_.try_emplace({file, version_of(file, url)}, map_ids_.size() + 1);
    id = entry->second;
    if (is_new) pending_maps_[id] = {file, std::move(url)};
  }
  if (id == 0 && !stream.code.has_source_map(file)) return;
  stream.has_source_maps = true;
  const format::SourceMapLink link{file, id};
  stream.code.apply(link);
  writer_.write(stream_id, link);
}

void Annotator::annotate(const Place& place) {
  if (place.module != nullptr) {
    const auto found = natives_.look_up(*place.module, place.offset);
    if (found.is_new) writer_.write(0, found.symbol);
  } else if (place.code != nullptr && !pending_maps_.empty()) {
    write_source_map(place.code->function->source_map);
    for (const Code::Call& call : place.code->calls) write_source_map(call.callee->source_map);
  }
}

void Annotator::write_source_map(uint32_t id) {
  const auto pending = pending_maps_.extract(id);
  if (pending.empty()) return;
  const auto& [file, url] = pending.mapped();
  format::SourceMap record{id};
  try {
    record.sections = load_source_map(file, url);
  } catch (const Error& error) {
    return warn_(fmt::format("{} is shown without its source map: {}", file, error.what()));
  }
  if (format::encoded_size(record) > format::kMaxChunkSize / 2) {
    return warn_(fmt::format("{} is shown without its source map: its mappings exceed 128 MiB", file));
  }
  writer_.write(0, record);
}

}  // namespace jitscope::symbols
