#include "recorder/output/checkpoint.h"

#include <algorithm>

#include "format/record_dispatch.h"

namespace jitscope::recorder {

using format::RecordType;

void Checkpoint::on_record(uint32_t stream, RecordType type, std::string_view payload) {
  if (format::ProcessEnd end;
      type == RecordType::process_end && format::decode_record(payload, end) && !end.goes_on) {
    streams_.erase(stream);
    return;
  }
  streams_[stream].follow(type, payload);
}

void Checkpoint::on_sample(uint32_t stream, const format::Sample& sample) {
  if (sample.head.state == format::ThreadState::waiting)
    streams_[stream].threads[sample.head.tid].waiting = sample;
}

void Checkpoint::on_allocation(uint32_t stream, const format::Allocation& allocation) {
  Stream& own = streams_[stream];
  own.objects.add(allocation, own.code);
}

void Checkpoint::Stream::follow(RecordType type, std::string_view payload) {
  using namespace format;
  switch (type) {
    case RecordType::process:
    case RecordType::process_end:
    case RecordType::counters:
    case RecordType::sampling:
    case RecordType::call_tracing:
    case RecordType::native_sampling:
    case RecordType::resident_size:
    case RecordType::allocation_sampling: latest[type] = payload; return;
    case RecordType::warning:
    case RecordType::native_symbol:
    case RecordType::source_map:
    case RecordType::call_function:
    case RecordType::call_glob:
    case RecordType::not_traced: lasting.emplace(type, payload); return;
    case RecordType::symbol_rule:
      if (std::find(rules.begin(), rules.end(), payload) == rules.end()) rules.emplace_back(payload);
      return;
    default: break;
  }
  // Each record goes to the first of these that has an overload for it.
  const auto to_this = [&](const auto& record) -> decltype(this->follow(record, payload)) {
    this->follow(record, payload);
  };
  const auto to_code = [&](const auto& record) -> decltype(void(code.apply(record))) { code.apply(record); };
  const auto to_objects = [&](const auto& record) -> decltype(objects.apply(record)) {
    objects.apply(record);
  };
  constexpr auto kUnknown = RecordHandler::Result::unknown;
  if (dispatch_record(type, payload, to_this) == kUnknown &&
      dispatch_record(type, payload, to_code) == kUnknown)
    dispatch_record(type, payload, to_objects);
}

void Checkpoint::Stream::follow(const format::Thread& record, std::string_view payload) {
  threads[record.tid].names[record.event] = payload;
  if (record.event != format::ThreadEvent::ended) return;
  threads.erase(record.tid);
  objects.forget_thread(record.tid);
  code.forget_thread(record.tid);
}

void Checkpoint::Stream::follow(const format::Marker& record, std::string_view payload) {
  auto& open = threads[record.tid].open_spans;
  if (record.phase == format::MarkerPhase::begin) open[record.depth] = payload;
  if (record.phase == format::MarkerPhase::end) open.erase(open.find(record.depth), open.end());
}

void Checkpoint::Stream::follow(const format::GcBegin& record, std::string_view payload) {
  code.apply(record);
  auto& open = threads[record.tid].open_pauses;
  std::erase_if(open, [&](const auto& pause) { return pause.first == record.kind; });
  open.emplace_back(record.kind, payload);
}

void Checkpoint::Stream::follow(const format::GcEnd& record, std::string_view /*payload*/) {
  code.apply(record);
  if (auto& open = threads[record.tid].open_pauses; !open.empty()) open.pop_back();
}

void Checkpoint::Stream::follow(const format::CallEvents& record, std::string_view /*payload*/) {
  std::vector<format::CallEvent>& open = threads[record.tid].open_calls;
  for (const format::CallEvent& event : record.events) {
    while (!open.empty() && open.back().depth >= event.depth) open.pop_back();
    if (event.function != format::kNoFunction) open.push_back({0, event.depth, event.function});
  }
}

void Checkpoint::Stream::follow(const format::ForeignCode& record, std::string_view payload) {
  if (record.time != 0) timed_code.add(record.start, record.size, record);
  if (record.time == 0) untimed_code.emplace(payload);
}

void Checkpoint::write(format::Writer& writer) {
  for (auto& [id, stream] : streams_) stream.write(writer, id);
}

void Checkpoint::Stream::write(format::Writer& writer, uint32_t id) {
  for (const auto& [type, payload] : latest) writer.write_encoded(id, type, payload);
  for (const auto& [type, payload] : lasting) writer.write_encoded(id, type, payload);
  for (const std::string& payload : rules) writer.write_encoded(id, RecordType::symbol_rule, payload);
  timed_code.for_each([&](const auto& range) { writer.write(id, range.value); });
  for (const std::string& payload : untimed_code) writer.write_encoded(id, RecordType::foreign_code, payload);

  symbols::CodeWriter code_writer(code, writer, id);
  code_writer.write_all();
  objects.write(code, code_writer, writer, id);
  code_writer.finish();

  for (const auto& [tid, thread] : threads) {
    for (const auto& [event, payload] : thread.names) writer.write_encoded(id, RecordType::thread, payload);
    for (const auto& [depth, payload] : thread.open_spans)
      writer.write_encoded(id, RecordType::marker, payload);
    for (const auto& [kind, payload] : thread.open_pauses)
      writer.write_encoded(id, RecordType::gc_begin, payload);
    if (!thread.open_calls.empty()) writer.write(id, format::CallEvents{0, tid, thread.open_calls});
    if (thread.waiting) writer.write(id, *thread.waiting);
  }
}

}  // namespace jitscope::recorder
