"""Trains the embedding network, so that two performances of a song get similar vectors."""

import argparse
import time
from pathlib import Path

import lakh
import safetensors.torch
import torch
from network import Network
from output import check_output, write_output
from pairs import Pairs
from performances import chance, uniform
from torch import Tensor
from torch.nn.functional import cross_entropy

TEMPERATURE = 0.035
LEARNING_RATE = 4e-3
WARM_UP_STEPS = 30
# Titles that the accuracy tests search for. Training never sees them.
HELD_OUT = Path(__file__).with_name("held-out-titles.txt")


def logits_of(vectors: Tensor, titles: Tensor) -> Tensor:
    """How alike each first performance is to each second one, in the best of the 12 keys."""
    a, b = vectors.chunk(2)
    by_key = [a.roll(key, 1).flatten(1) @ b.flatten(1).T for key in range(12)]
    # Another song of the same title may be a cover, so it is no rival.
    namesakes = (titles[:, None] == titles) & ~torch.eye(len(a), dtype=torch.bool)
    return (torch.stack(by_key).amax(0) / TEMPERATURE).masked_fill(namesakes, -1e4)


def loss_of(logits: Tensor) -> Tensor:
    own = torch.arange(len(logits))
    return (cross_entropy(logits, own) + cross_entropy(logits.T, own)) / 2


def held_out_text(network: Network, chroma: Tensor, titles: Tensor) -> str:
    """The loss, and the MAP of finding a song's second performance from its first."""
    with torch.no_grad():
        vectors = [network.eval()(some, torch.ones(len(some))) for some in chroma.split(32)]
    logits = logits_of(torch.cat(vectors), titles)
    ranks = (logits >= logits.diagonal()[:, None]).sum(1)
    return f"{len(titles)} held-out songs, loss {loss_of(logits):.2f}, MAP {(1 / ranks).mean():.3f}"


def train(network: Network, pairs: Pairs, steps: int, songs: int) -> None:
    network.train()
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    start, losses = time.monotonic(), []
    for step in range(1, steps + 1):
        remaining = 1 - (step - 1) / steps
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(
            step / WARM_UP_STEPS, 1, 1.4 * remaining
        )
        chroma, titles = pairs.draw(songs)
        is_clip = chance(0.2, len(chroma))
        share = torch.where(is_clip, uniform(0.125, 1, len(chroma)), 1)
        loss = loss_of(logits_of(network(chroma, share), titles))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())
        if step in (1, steps) or step % min(1 + steps // 10, 500) == 0:
            mean, seconds = torch.stack(losses).mean(), time.monotonic() - start
            print(f"Step {step} of {steps}: loss {mean:.2f}, after {seconds:.0f} s", flush=True)
            losses.clear()


def read_pairs(options: argparse.Namespace) -> tuple[Pairs, Pairs | None]:
    """The songs to train on, and those that are held out, if the folder has any."""
    if options.arrangements:
        arrangements = lakh.listed_in(options.arrangements, options.folder)
    else:
        arrangements = lakh.found_in(options.folder)
    stems = lakh.read(arrangements, options.stems_program, torch.get_num_threads())
    titles = set(HELD_OUT.read_text().split())
    held_out = {one: stems.pop(one) for one in list(stems) if one.title in titles}
    songs = len({one.song for one in stems})
    print(
        f"Of {len(arrangements):,} MIDI files, {len(stems):,} of {songs:,} songs are for training "
        f"and {len(held_out):,} are held out. Any others are unreadable or too short.",
        flush=True,
    )
    if songs < options.songs:
        raise SystemExit(f"{options.folder}: has too few songs for --songs {options.songs}")
    return Pairs(stems), Pairs(held_out) if held_out else None


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tools/network/train.sh", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="the Lakh MIDI Dataset's clean_midi, with Artist/Title.mid")
    add("model", type=Path, help="the safetensors file to write")
    add("--arrangements", type=Path, help="a CSV of the files to use: path, clique, title_key")
    add("--steps", type=int, default=13_000, help="default: %(default)s")
    add("--songs", type=int, default=512, help="in each step; default: %(default)s")
    add("--seed", type=int, default=0, help="default: %(default)s")
    add("--threads", type=int, default=torch.get_num_threads(), help="default: %(default)s")
    add("--stems-program", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.steps < 1 or options.threads < 1 or options.songs < 2:
        parser.error("--steps and --threads must be 1 or more, and --songs 2 or more")
    if not options.folder.is_dir():
        parser.error(f"{options.folder} is not a folder")
    return options


def main() -> None:
    options = parse_options()
    torch.set_num_threads(options.threads)
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = True
    names = list(Network().folded())
    check_output(options.model, names)
    pairs, held_out = read_pairs(options)

    torch.manual_seed(0)  # so that every run is measured on the same performances
    trial = held_out.draw(len(held_out)) if held_out else None
    torch.manual_seed(options.seed)
    network = Network()
    if trial:
        print(f"Before: {held_out_text(network, *trial)}")
    print(f"Training on the device {torch.get_default_device()}", flush=True)
    train(network, pairs, options.steps, options.songs)

    check_output(options.model, names)  # again, as hours may have passed
    write_output(options.model, safetensors.torch.save(network.folded()))
    if trial:
        print(f"After: {held_out_text(network, *trial)}")
    print(f"Wrote {options.model}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, UnicodeError) as error:
        raise SystemExit(error) from None
