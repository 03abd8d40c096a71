#include "capture/drain.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "capture/stackless_time.h"

namespace jitscope::capture {
namespace {

using format::Ending;
using format::kSampleResolution;
using format::RecordType;

// What a cut file can miss, and the resolution of `calls --from`.
constexpr Nanos kCollectInterval = kSecond;

// `frames` is outermost first, and `raw` innermost first.
void replace_inner_frames(std::vector<Address>& frames, size_t kept, std::string_view raw) {
  const size_t count = raw.size() / sizeof(Address);
  frames.resize(kept + count);
  for (size_t i = 0; i < count; ++i)
    std::memcpy(&frames[frames.size() - 1 - i], &raw[i * sizeof(Address)], sizeof(Address));
}

}  // namespace

Drain::Drain(Channel& channel, Sink& sink, format::Writer& writer, uint32_t stream)
    : channel_(channel),
      sink_(sink),
      writer_(writer),
      stream_(stream),
      collect_at_(now() + kCollectInterval) {
  if (!channel.call_table().empty()) calls_.emplace(channel.call_table(), writer, stream);
}

void Drain::add_start_up(Nanos time, uint32_t tid, Nanos cpu) {
  const format::Label label = label_of(StacklessTime::start_up, time, tid);
  const std::string_view frame(reinterpret_cast<const char*>(&label.address), sizeof label.address);
  const auto add = [this]<class Record>(const Record& record) {
    std::string message;
    format::encode(message, Record::kType);
    format::encode(message, record);
    ++channel_.state().produced[static_cast<size_t>(kind_of(Record::kType))];
    receive(message);
  };
  add(label);
  add(format::RawSample{{.time = time, .tid = tid, .weight = cpu}, frame});
  start_up_cpu_ = cpu;
}

Nanos Drain::cpu_time() const { return start_up_cpu_ + channel_.state().cpu_time; }

void Drain::drain(Ring::Writers writers) {
  if (corrupt_) return;
  Ring& ring = channel_.ring();
  const uint64_t before = ring.consumed();

  corrupt_ = !ring.drain(writers, [this](std::string_view message) { receive(message); });
  is_busy_ = !corrupt_ && ring.consumed() - before > ring.capacity() / 32;
  if (calls_ && calls_->collect_events()) is_busy_ = true;

  const bool collects = calls_ && now() >= collect_at_;
  if (collects) {
    calls_->collect();
    collect_at_ = now() + kCollectInterval;
  }
  // Written as it happens, so that a cut file shows its loss too.
  const Counts lost = dropped();
  if (lost != reported_lost_ || (collects && lost_calls() > 0)) write_counters(lost);
}

void Drain::receive(std::string_view message) {
  format::Decoder decoder(message);
  RecordType type{};
  decoder.read(type);
  const std::string_view payload = decoder.rest();
  const bool ok = type == RecordType::raw_sample       ? receive_sample(payload)
                  : type == RecordType::raw_allocation ? receive_allocation(payload)
                                                       : sink_.write(type, payload);
  if (ok) ++written_[static_cast<size_t>(kind_of(type))];
}

bool Drain::receive_sample(std::string_view payload) {
  format::RawSample raw;
  if (!format::decode_record(payload, raw)) return false;
  sample_.head = raw.head;
  // The time was read after the walk of the stack, so this does not move it to before its code was added.
  sample_.head.time -= raw.head.time % kSampleResolution;
  sample_.head.weight =
      std::max<Nanos>((raw.head.weight + kSampleResolution / 2) / kSampleResolution, 1) * kSampleResolution;
  replace_inner_frames(sample_.frames, 0, raw.frames);
  sink_.write(sample_);
  return true;
}

bool Drain::receive_allocation(std::string_view payload) {
  format::RawAllocation raw;
  if (!format::decode_record(payload, raw) || raw.lane >= format::RawAllocation::kLanes) return false;
  if (raw.lane >= allocations_.size()) allocations_.resize(raw.lane + 1);
  format::Allocation& allocation = allocations_[raw.lane];
  if (raw.kept_frames > allocation.site.frames.size()) return false;
  allocation.head = raw.head;
  allocation.type = raw.type;
  allocation.known_frames = raw.kept_frames;
  allocation.site.head = raw.site;
  replace_inner_frames(allocation.site.frames, raw.kept_frames, raw.frames);
  sink_.write(allocation);
  return true;
}

Drain::Counts Drain::dropped() const {
  Counts counts{};
  std::copy_n(channel_.state().dropped.begin(), counts.size(), counts.begin());
  return counts;
}

void Drain::write_counters(const Counts& lost) {
  format::Counters record;
  const auto add = [&](std::string_view name, uint64_t written, uint64_t missing) {
    record.counters.push_back({std::string(name), written + missing, written, missing});
  };
  for (size_t kind = 0; kind < lost.size(); ++kind) {
    const bool is_optional = kind > static_cast<size_t>(Kind::other);
    if (!is_optional || written_[kind] + lost[kind] > 0) add(kKindNames[kind], written_[kind], lost[kind]);
  }
  if (calls_) add("calls", calls_->written(), calls_->lost());
  if (calls_ && calls_->has_timeline()) add("call_events", calls_->written_events(), calls_->lost_events());
  writer_.write(stream_, record);
  reported_lost_ = lost;
}

void Drain::end_part() {
  if (calls_) calls_->collect();
  write_counters(corrupt_ ? reported_lost_ : dropped());
  writer_.write(stream_, format::ProcessEnd{now(), Ending::running, 0, cpu_time(), true});
}

uint64_t Drain::finish(Ending ending, uint32_t signal) {
  const bool is_gone = ending != Ending::running;
  if (calls_) calls_->pause();
  drain(is_gone ? Ring::Writers::gone : Ring::Writers::alive);
  if (corrupt_) ending = Ending::cut;
  if (calls_) calls_->finish_timeline();
  if (calls_) calls_->collect();

  // The agent counts what it produces and we count what arrives, so a half-written record shows as lost.
  Counts lost = corrupt_ ? reported_lost_ : dropped();
  for (size_t kind = 0; kind < lost.size(); ++kind) {
    const uint64_t produced = channel_.state().produced[kind];
    if (is_gone && !corrupt_ && produced >= written_[kind]) lost[kind] = produced - written_[kind];
  }
  write_counters(lost);
  writer_.write(stream_, format::ProcessEnd{now(), ending, signal, cpu_time()});
  return std::accumulate(lost.begin(), lost.end(), uint64_t{0});
}

}  // namespace jitscope::capture
