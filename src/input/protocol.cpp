#include "input/protocol.hpp"

#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "coverseek/text.hpp"

namespace coverseek {
namespace {

constexpr std::size_t buffer_bytes = 1 << 16;
/// A longer field can only come from a reader whose memory is corrupt.
constexpr std::uint32_t longest_field = 1 << 24;
/// Processor time for one track. A damaged file can send a decoder round in circles.
constexpr time_t time_limit_seconds = 600;
constexpr std::size_t longest_tag = 1024;  // bytes

void for_each_tag(auto& track, auto visit) {
  for (auto* tag : {&track.title, &track.artist, &track.album, &track.composer, &track.isrc})
    visit(*tag);
}

/// A message is its kind, then each of these as a length and its bytes.
void for_each_field(auto& message, auto visit) {
  visit(message.text);
  visit(message.track.id);
  for_each_tag(message.track, visit);
  visit(message.track.front_end);
  visit(message.track.chroma);
  visit(message.track.times);
}

/// SIGPROF ends the process when the time runs out.
void restart_time_limit() {
  const itimerval timer{{}, {time_limit_seconds, 0}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

void Channel::send(const Message& message) {
  outgoing_ += static_cast<char>(message.kind);
  for_each_field(message, [&](const auto& field) {
    const std::uint32_t length[] = {static_cast<std::uint32_t>(bytes_of(field).size())};
    outgoing_.append(text_in(bytes_of(length))).append(text_in(bytes_of(field)));
  });
  if (outgoing_.size() >= buffer_bytes) flush();
}

void Channel::flush() {
  for (std::string_view rest = outgoing_; !rest.empty();) {
    const ssize_t count = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) break;  // the next `receive` reports it
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
  outgoing_.clear();
}

bool Channel::fill(std::size_t bytes) {
  while (incoming_.size() - taken_ < bytes) {
    incoming_.erase(0, std::exchange(taken_, 0));
    char block[buffer_bytes];
    const ssize_t count = recv(socket_.get(), block, sizeof block, 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    incoming_.append(block, std::max<ssize_t>(count, 0));
  }
  return true;
}

std::optional<Message> Channel::receive() {
  bool whole = true;
  const auto take = [&](void* target, std::size_t bytes) {
    whole = whole && fill(bytes);
    if (whole && bytes > 0)
      std::memcpy(target, &incoming_[std::exchange(taken_, taken_ + bytes)], bytes);
  };
  Message message;
  take(&message.kind, sizeof message.kind);
  for_each_field(message, [&](auto& field) {
    std::uint32_t length = 0;
    take(&length, sizeof length);
    whole = whole && length <= longest_field;
    if (whole) field.resize(length / sizeof field[0]);
    take(field.data(), bytes_of(field).size());
  });
  if (!whole) return {};
  return message;
}

void Channel::shut_down() const { shutdown(socket_.get(), SHUT_RDWR); }

void serve_reads(const std::string& decoder,
                 const std::function<void(const std::string& path, const TrackSink&)>& read) {
  Channel channel{Descriptor(STDIN_FILENO)};
  std::optional<Message> request;
  const auto send_track = [&](Track track) {
    if (track.id.empty()) track.id = request->text;
    for_each_tag(track, [](std::string& tag) { tag = valid_utf8(tag.substr(0, longest_tag)); });
    channel.send({Message::Kind::track, {}, std::move(track)});
    restart_time_limit();
  };
  const auto send_problem = [&](const std::string& id, const std::string& reason) {
    channel.send({Message::Kind::problem, reason, {.id = id}});
  };
  const auto send_note = [&](const std::string& text) {
    channel.send({Message::Kind::note, text, {}});
  };
  const TrackSink sink{send_track, send_problem, send_note};
  channel.send({Message::Kind::end, decoder, {}});
  channel.flush();
  while ((request = channel.receive())) {
    restart_time_limit();
    Message end;
    try {
      read(request->text, sink);
    } catch (const std::exception& error) {
      end.text = error.what();
    }
    channel.send(end);
    channel.flush();
  }
}

}  // namespace coverseek
