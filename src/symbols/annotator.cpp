#include "symbols/annotator.h"

#include <fmt/core.h>

#include "base/error.h"
#include "format/chunk.h"
#include "format/record_dispatch.h"
#include "symbols/program_files.h"
#include "symbols/source_map_file.h"

namespace jitscope::symbols {
namespace {

using format::RecordType;

// A script that was rebuilt between two processes has the same URL and another map.
size_t version_of(const std::string& file, const std::string& url) {
  const auto status = stat_program_file(file);
  const auto modified = status ? status->st_mtim.tv_sec * kSecond + status->st_mtim.tv_nsec : 0;
  return std::hash<std::string>()(url) ^ static_cast<size_t>(modified);
}

}  // namespace

Annotator::Annotator(format::RecordSink& writer, Warn warn)
    : writer_(writer), warn_(warn), natives_(std::move(warn)) {}

void Annotator::write_encoded(uint32_t stream, RecordType type, std::string_view payload) {
  follow(stream, type, payload);
  if (type != RecordType::source_map_url) writer_.write_encoded(stream, type, payload);
}

void Annotator::follow(uint32_t stream_id, RecordType type, std::string_view payload) {
  Stream& stream = streams_[stream_id];
  ProcessCode& code = stream.code;
  if (type == RecordType::module || type == RecordType::binary) stream.annotated.clear();
  if (stream.has_source_maps) {
    format::dispatch_record(type, payload,
                            format::Overloaded{
                                [&](const format::Label& record) { code.apply(record); },
                                [&](const format::CodeAdded& record) { code.apply(record); },
                                [&](const format::CodeMoved& record) { code.apply(record); },
                                [&](const format::CodeRemoved& record) { code.apply(record); },
                            });
  }
  format::dispatch_record(type, payload,
                          format::Overloaded{
                              [&](const format::Module& record) { code.apply(record); },
                              [&](const format::Binary& record) { code.apply(record); },
                              [&](const format::GcBegin& record) { code.apply(record); },
                              [&](const format::GcEnd& record) { code.apply(record); },
                              [&](const format::SourceMapUrl& record) { on_url(stream_id, record); },
                              [&](const format::Thread& record) {
                                if (record.event == format::ThreadEvent::ended)
                                  code.forget_thread(record.tid);
                              },
                              [&](const format::Deopt& record) {
                                annotate(code.find(record.address));
                                write_source_map(code.make_function(record.function)->source_map);
                              },
                              [&](const format::CallFunction& record) {
                                write_source_map(code.make_function(record.function)->source_map);
                              },
                              [&](const format::ProcessEnd& record) {
                                if (!record.goes_on) streams_.erase(stream_id);
                              },
                          });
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
