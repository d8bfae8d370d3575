"""Each adapter, on a small real model with the published one's interface."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from processes import without_extras
from tokenizers import Tokenizer
from toy import learned, write_base, write_data

from dialact import DialactError
from dialact.corpora.download import cache
from dialact.runtime.saved_model import SavedModel
from dialact.text.sentences import encode
from dialact.training.architectures import resolve
from dialact.training.data import load_groups
from dialact.training.run import make_job
from dialact.training.sentence.mlstm import Mlstm, byte_tokenizer

STORED = Path(__file__).parents[1] / "stored"
QUICK = {"base": "base", "length": 12, "epochs": 4, "learning_rate": 0.01, "head_rate": 1}


def job_of(architecture, **settings):
    data = Path("data") if Path("data").exists() else write_data(Path("data"))
    given = QUICK | {"architecture": architecture} | settings
    return make_job(load_groups([data], ()), resolve(given))


def trained(architecture):
    return {name for name, p in job_of(architecture).encoder.named_parameters() if p.requires_grad}


@pytest.mark.parametrize(
    ("architecture", "family"),
    [
        ("bert", "bert"),
        ("roberta", "roberta"),
        ("gpt2", "gpt2"),
        ("dialogpt", "gpt2"),
        ("xlnet-sentence", "xlnet"),
    ],
)
def test_a_transformer_learns(cli, architecture, family):
    write_base(Path("base"), family)
    assert learned(cli, architecture=architecture, **QUICK) == 100
    everything = dict(job_of(architecture).encoder.named_parameters())
    frozen = {name for name in everything if architecture == "bert" and ".embeddings." in name}
    assert trained(architecture) == everything.keys() - frozen


def test_splitting_a_batch_by_length_changes_nothing(cli):
    write_base(Path("base"))
    job = job_of("bert", length=40)
    ids, mask = map(torch.from_numpy, encode(job.tokenizer, ["tea", "i like " * 15, "do you"] * 4))
    encoder = job.encoder.eval()
    assert torch.allclose(encoder(ids, mask), encoder.encode(ids, mask), atol=1e-5)


def test_a_sentence_transformer_keeps_its_own_layers_and_its_features_are_cached(cli, monkeypatch):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

    body = Transformer(str(write_base(Path("bare"))))
    own = SentenceTransformer(modules=[body, Pooling(32, "max"), Dense(32, 24)])
    own.save("base")
    assert learned(cli, architecture="sentence-transformer", **QUICK | {"epochs": 15}) == 100
    job = job_of("sentence-transformer")
    ours = job.encoder.eval()(*map(torch.from_numpy, encode(job.tokenizer, ["i like tea"])))
    assert ours.numpy() == pytest.approx(own.encode(["i like tea"]), abs=1e-5)
    assert not trained("sentence-transformer")

    monkeypatch.setattr(type(job.encoder), "forward", None)
    job.prepare(fresh=True)
    with pytest.raises(TypeError):  # other text settings need other features
        job_of("sentence-transformer", cased=False).prepare()


def write_mlstm(folder, width=24, embedded=8):
    gates = 4 * width
    shapes = [(256, embedded), (embedded, gates), *[(width, width)] * 4, (embedded, width)]
    shapes += [(width, width), gates, gates, gates, width, width, (width, 256), 256]
    chance = np.random.default_rng(0)
    files = [chance.normal(size=shape).astype(np.float32) for shape in shapes]
    folder.mkdir(parents=True)
    for number, values in enumerate(files):
        np.save(folder / f"{number}.npy", values)
    return files


def test_the_mlstm_learns_from_a_download(cli, site):
    files, url = site
    write_mlstm(Path("packed/repository/model"))
    shutil.make_archive(files / "weights", "zip", "packed")
    settings = QUICK | {"base": f"{url}/weights.zip", "length": 8}
    assert learned(cli, architecture="mlstm", **settings) == 100
    assert "ask" in without_extras("tag", "data/val.jsonl", "--model", "model")


def test_the_mlstm_follows_its_equations(tmp_path):
    table, wx, *wh, wmx, wmh, bias, gx, gh, gmx, gmh, _, _ = write_mlstm(tmp_path / "model")
    wx, wh, wmx, wmh = (
        w / np.linalg.norm(w, axis=0) * gain
        for w, gain in ((wx, gx), (np.hstack(wh), gh), (wmx, gmx), (wmh, gmh))
    )
    hidden, cells = np.zeros(24), [np.zeros(24)]
    for x in table[list("\n né\t€ ".encode())]:
        z = np.split(x @ wx + ((x @ wmx) * (hidden @ wmh)) @ wh + bias, 4)
        i, f, o = (1 / (1 + np.exp(-part)) for part in z[:3])
        cells.append(f * cells[-1] + i * np.tanh(z[3]))
        hidden = o * np.tanh(cells[-1])
    inputs = map(torch.from_numpy, encode(byte_tokenizer(30), ["né\t€", "a much longer one"]))
    found = Mlstm(tmp_path / "model")(*inputs)[0].detach().numpy()
    assert found == pytest.approx(np.mean(cells[1:], axis=0), abs=1e-4)


def write_saved_model(folder, interface):
    """A table of hashed words, behind the interface of one of the four published models."""
    tf = pytest.importorskip("tensorflow", reason="needs the tensorflow extra")
    model = tf.Module()
    model.table = tf.Variable(tf.random.stateless_normal((97, 8), (0, 0)))

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def run(text):
        words = tf.strings.split(text)
        vectors = tf.gather(model.table, tf.strings.to_hash_bucket_fast(words, 97))
        if interface != "elmo":
            mean = tf.reduce_mean(vectors, axis=1)
            return {"default": mean, "other": mean[:, :1]} if interface == "convert" else mean
        padded = vectors.to_tensor(9.0)
        wide = tf.concat([padded, -padded], axis=2)
        outputs = {"word_emb": padded, "lstm_outputs1": wide, "lstm_outputs2": tf.tanh(wide)}
        return outputs | {"sequence_len": words.row_lengths(), "default": wide[:, 0]}

    if interface == "nnlm":
        model.__call__ = run
    name = "serving_default" if interface == "use" else "default"
    tf.saved_model.save(model, str(folder), {} if interface == "nnlm" else {name: run})


@pytest.mark.parametrize("operator", ["write_file", "read_file", "print", "save"])
def test_a_tensorflow_model_cannot_reach_files(tmp_path, operator):
    tf = pytest.importorskip("tensorflow", reason="needs the tensorflow extra")
    target, model = str(tmp_path / "made"), tf.Module()
    effects = {
        "write_file": lambda text: tf.io.write_file(target, text[0]),
        "read_file": lambda text: tf.print(tf.io.read_file(__file__)),
        "print": lambda text: tf.print(text, output_stream=f"file://{target}"),
        "save": lambda text: tf.raw_ops.SaveV2(
            prefix=target, tensor_names=["a"], shape_and_slices=[""], tensors=[text]
        ),
    }

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def run(text):
        effects[operator](text)
        return tf.ones((tf.size(text), 2))

    tf.saved_model.save(model, str(tmp_path / "model"), {"default": run})
    tokenizer = Tokenizer.from_file(str(STORED / "model-v2-sentence" / "tokenizer.json"))
    if operator.endswith("_file"):
        with pytest.raises(DialactError, match=r"operator \w+File"):
            SavedModel(tmp_path / "model", tokenizer)
    else:
        assert SavedModel(tmp_path / "model", tokenizer)(["a"]).shape == (1, 1, 2)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize(
    ("architecture", "parameters"),
    [("elmo", {"mix", "gain"}), ("use", set()), ("nnlm", {"changes"}), ("convert", set())],
)
def test_a_tensorflow_model_learns_and_travels_in_the_folder(cli, architecture, parameters):
    write_saved_model(Path("base"), architecture)
    assert learned(cli, architecture=architecture, **QUICK) == 100
    assert trained(architecture) == parameters
    shutil.rmtree("base")
    shutil.rmtree(cache())
    assert json.loads(Path("model/manifest.json").read_text())["extra"] == "tensorflow"
    assert "ask" in cli("tag", "data/val.jsonl", "--model", "model").out
    if architecture == "use":
        assert '".[tensorflow]"' in without_extras("tag", "data/val.jsonl", "--model", "model")
        Path("model/encoder/saved_model.pb").write_bytes(b"other")
        cli("tag", "data/val.jsonl", "--model", "model").assert_refused("its hash is wrong")


def test_elmos_features_leave_out_padding_and_come_from_a_packed_download(cli, site):
    files, url = site
    write_saved_model(Path("packed"), "elmo")
    shutil.make_archive(files / "3", "gztar", "packed")
    saved = job_of("elmo", base=f"{url}/3.tar.gz?format=compressed").encoder.saved
    assert saved(["tea"]).shape == (1, 3, 16)
    assert saved(["tea", "i like tea"])[0] == pytest.approx(saved(["tea"])[0])
