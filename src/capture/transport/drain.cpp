#include "capture/transport/drain.h"

#include <algorithm>
#include <numeric>

#include "capture/transport/stackless_time.h"
#include "format/stack_delta.h"

namespace jitscope::capture {
namespace {

using format::Ending;
using format::kSampleResolution;
using format::RecordType;

// What a cut file can miss, and the resolution of `calls --from`.
constexpr Nanos kCollectInterval = kSecond;

// A pass is due when the ring holds this much. Only about as much of the ring is ever in memory.
size_t watermark_of(const Ring& ring) {
  constexpr size_t kHighest = 256U << 10;
  return std::min(ring.capacity() / 8, kHighest);
}

using Counts = std::array<uint64_t, kKindNames.size()>;

format::Counters counters_of(const Counts& produced, const Counts& written, const Counts& lost,
                             const std::optional<CallDrain>& calls) {
  format::Counters record;
  for (size_t kind = 0; kind < lost.size(); ++kind) {
    const bool is_optional = kind > static_cast<size_t>(Kind::other);
    if (!is_optional || produced[kind] + written[kind] + lost[kind] > 0)
      record.counters.push_back({std::string(kKindNames[kind]), produced[kind], written[kind], lost[kind]});
  }
  // These do not pass through the ring: the drain reads the program's own counts.
  const auto add = [&](std::string_view name, uint64_t read, uint64_t missing) {
    record.counters.push_back({std::string(name), read + missing, read, missing});
  };
  if (calls) add("calls", calls->written(), calls->lost());
  if (calls && calls->has_timeline()) add("call_events", calls->written_events(), calls->lost_events());
  return record;
}

}  // namespace

Drain::Drain(Channel& channel, Sink& sink, format::RecordSink& writer, uint32_t stream)
    : channel_(channel),
      sink_(sink),
      writer_(writer),
      stream_(stream),
      collect_at_(now() + kCollectInterval) {
  if (!channel.call_table().empty()) calls_.emplace(channel.call_table(), writer, stream);
}

void Drain::add_unsampled(StacklessTime kind, Nanos time, uint32_t tid, Nanos cpu) {
  const format::Label label = label_of(kind, time, tid);
  const std::string_view frame(reinterpret_cast<const char*>(&label.address), sizeof label.address);
  const auto add = [this]<class Record>(const Record& record) {
    std::string message;
    format::encode(message, format::kTypeOf<Record>);
    format::encode(message, record);
    ++channel_.state().produced[static_cast<size_t>(kind_of(format::kTypeOf<Record>))];
    receive(message);
  };
  add(label);
  add(format::RawSample{{.time = time, .tid = tid, .weight = cpu}, frame});
  unsampled_cpu_ += cpu;
}

Nanos Drain::cpu_time() const { return unsampled_cpu_ + channel_.state().cpu_time; }

void Drain::drain(Ring::Writers writers) {
  if (corrupt_) return;
  Ring& ring = channel_.ring();
  channel_.state().drain_at = 0;
  uint64_t drained = 0;
  // More may arrive during a long pass, and only an empty ring can be rewound.
  constexpr int kMostPasses = 3;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const uint64_t before = ring.consumed();
    corrupt_ = !ring.drain(writers, [this](std::string_view message) { receive(message); });
    drained += ring.consumed() - before;
    if (corrupt_ || ring.rewind()) break;
  }
  is_idle_ = drained == 0 && ring.consumed() == channel_.state().cursors.reserved;
  is_busy_ = !corrupt_ && drained > 2 * watermark_of(ring);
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

void Drain::ask_to_be_called() {
  const Ring& ring = channel_.ring();
  if (!corrupt_) channel_.state().drain_at = ring.consumed() + (is_idle_ ? 1 : watermark_of(ring));
}

void Drain::receive(std::string_view message) {
  format::Decoder decoder(message);
  RecordType type{};
  decoder.read(type);
  const std::string_view payload = decoder.rest();
  const bool ok = type == RecordType::raw_sample       ? receive_sample(payload)
                  : type == RecordType::raw_allocation ? receive_allocation(payload)
                                                       : sink_.write(type, payload);
  const auto kind = static_cast<size_t>(kind_of(type));
  if (ok) ++written_[kind];
  if (!ok) ++channel_.state().dropped[kind];
}

// `raw` has the new frames, innermost first. It is copied because it may not be aligned.
bool Drain::apply_frames(std::vector<Address>& stack, size_t shared, std::string_view raw) {
  new_frames_.resize(raw.size() / sizeof(Address));
  raw.copy(reinterpret_cast<char*>(new_frames_.data()), new_frames_.size() * sizeof(Address));
  return format::apply_stack_delta(stack, shared, new_frames_.rbegin(), new_frames_.rend());
}

bool Drain::receive_sample(std::string_view payload) {
  format::RawSample raw;
  if (!format::decode_record(payload, raw)) return false;
  sample_.head = raw.head;
  // The time was read after the walk of the stack, so this does not move it to before its code was added.
  sample_.head.time -= raw.head.time % kSampleResolution;
  sample_.head.weight =
      std::max<Nanos>((raw.head.weight + kSampleResolution / 2) / kSampleResolution, 1) * kSampleResolution;
  apply_frames(sample_.frames, 0, raw.frames);
  sink_.write(sample_);
  return true;
}

bool Drain::receive_allocation(std::string_view payload) {
  format::RawAllocation raw;
  if (!format::decode_record(payload, raw) || raw.writer >= format::RawAllocation::kWriters) return false;
  if (raw.writer >= allocations_.size()) allocations_.resize(raw.writer + 1);
  format::Allocation& allocation = allocations_[raw.writer];
  if (!apply_frames(allocation.site.frames, raw.kept_frames, raw.frames)) return false;
  allocation.head = raw.head;
  allocation.type = raw.type;
  allocation.known_frames = raw.kept_frames;
  allocation.site.head = raw.site;
  sink_.write(allocation);
  return true;
}

Drain::Counts Drain::dropped() const {
  Counts counts{};
  std::copy_n(channel_.state().dropped.begin(), counts.size(), counts.begin());
  return counts;
}

// While the process lives, a record that is still on its way is not counted yet.
void Drain::write_counters(const Counts& lost) {
  Counts settled{};
  std::transform(written_.begin(), written_.end(), lost.begin(), settled.begin(), std::plus());
  writer_.write(stream_, counters_of(settled, written_, lost, calls_));
  reported_lost_ = lost;
}

void Drain::end_part() {
  if (calls_) calls_->collect();
  write_counters(corrupt_ ? reported_lost_ : dropped());
  writer_.write(stream_, format::ProcessEnd{now(), Ending::running, 0, cpu_time(), true});
}

uint64_t Drain::finish(Ending ending, uint32_t signal, uint32_t status) {
  const bool is_gone = ending != Ending::running;
  if (calls_) calls_->pause();
  drain(Ring::Writers::alive);
  const bool has_unfinished = channel_.ring().consumed() != channel_.state().cursors.reserved;
  if (is_gone) drain(Ring::Writers::gone);
  if (corrupt_) ending = Ending::cut;
  if (calls_) calls_->finish_timeline();
  if (calls_) calls_->collect();

  Counts lost = corrupt_ ? reported_lost_ : dropped();
  if (is_gone && !corrupt_) {
    Counts produced{};
    std::copy_n(channel_.state().produced.begin(), produced.size(), produced.begin());
    // A record that was left half written may not say its kind, so only the agent's count shows that.
    for (size_t kind = 0; has_unfinished && kind < lost.size(); ++kind)
      lost[kind] = std::max(produced[kind], written_[kind] + lost[kind]) - written_[kind];
    writer_.write(stream_, counters_of(produced, written_, lost, calls_));
  } else {
    write_counters(lost);
  }
  writer_.write(stream_, format::ProcessEnd{now(), ending, signal, cpu_time(), false, status});
  return std::accumulate(lost.begin(), lost.end(), uint64_t{0});
}

}  // namespace jitscope::capture
