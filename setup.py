"""Builds a wheel that carries the real AllenNLP.

AllenNLP 2.10.1 pins a torch that does not exist for Python 3.11, so it cannot be a dependency.
The build fetches its wheels and unpacks them, unmodified, into a private folder of ours.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent
[VERSION] = re.findall('__version__ = "(.*)"', (ROOT / "astral_allennlp/__init__.py").read_text())
HOST_FOLDER = "_astral_allennlp_host"
HOST_WHEELS = {
    "allennlp==2.10.1": "d840f2cb285ded77f48fbe5c8f52fe955dc48d4462cae2baf4668eca10dd42fb",
    "allennlp-models==2.10.1": "2bd0f7f80e9b26182314e2b6534e6e8a414b2894db11065673aa7aca15554785",
}


def unpack_host(target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        pins = Path(scratch, "pins.txt")
        pins.write_text("".join(f"{pin} --hash=sha256:{sha}\n" for pin, sha in HOST_WHEELS.items()))
        download = ["download", "--no-deps", "--only-binary=:all:", "-d", scratch, "-r", str(pins)]
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
        for wheel in Path(scratch).glob("*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(target)
    # Their licences stay. Their metadata goes, or pip would hold us to its pins.
    for metadata in list(target.glob("*.dist-info")):
        (metadata / "LICENSE").rename(target / f"LICENSE-{metadata.stem}")
        shutil.rmtree(metadata)


class BuildWithHost(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            site = Path(self.get_finalized_command("install").install_lib)
        else:
            site = Path(self.build_lib)
            for folder in ("training_configs", "fixtures"):  # what `astral init` hands out
                starter = site / "astral_allennlp" / "starter" / folder
                left_out = shutil.ignore_patterns("archives")
                shutil.copytree(ROOT / folder, starter, ignore=left_out, dirs_exist_ok=True)
        unpack_host(site / HOST_FOLDER)
        # The folder goes last on the path, so an AllenNLP installed the usual way wins.
        # Importing our package sets the hook that patches AllenNLP, and imports nothing else.
        (site / "astral_allennlp.pth").write_text(f"{HOST_FOLDER}\nimport astral_allennlp\n")


EXTRAS = {
    "chinese": ["gensim>=4.3", "jieba>=0.42"],
    "documents": [
        "lxml>=5",
        "openpyxl>=3.1",
        "psutil",
        "pypdfium2>=5.16",
        "pysubs2>=1.8",
        "python-docx>=1.2",
        "python-pptx>=1.0",
        "selectolax>=1.0",
        "webvtt-py>=0.6",
    ],
    "report": ["jinja2>=3.1", "matplotlib>=3.8"],
    "serve": ["fastapi>=0.110", "fastapi-offline>=1.7", "uvicorn>=0.30"],
}
EXTRAS["all"] = [requirement for extra in EXTRAS.values() for requirement in extra]
# It is left out of `all`, since it carries the whole of Spark and needs Java.
EXTRAS["spark"] = ["pyspark[sql]>=4.1"]
TEST_TOOLS = ["httpx", "hypothesis", "pandas", "playwright", "pytest", "pytest-xdist"]
EXTRAS["dev"] = [*EXTRAS["all"], *TEST_TOOLS, "import-linter", "mypy", "reportlab", "ruff"]

setup(
    name="astral_allennlp",
    version=VERSION,
    description="Named-entity taggers that train on a CPU in minutes, as an AllenNLP plugin",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license_expression="Apache-2.0",
    # For tarfile's filters.
    python_requires=">=3.11.4",
    packages=find_packages(include=["astral_allennlp*"]),
    package_data={
        "": ["py.typed", "**/*.html", "**/*.css", "**/*.js", "**/*.toml", "models/*"],
        "astral_allennlp.training.small_data": ["rehearsal.txt"],
    },
    install_requires=[
        "conllu>=4.4.2",
        "filelock>=3.12",
        "huggingface_hub>=1.0",
        "ml_dtypes>=0.4",
        "more-itertools>=9.0",
        "numba>=0.60",
        "numpy>=1.26",
        "onnx>=1.17",
        "onnxruntime>=1.19",
        "platformdirs>=3.0",
        "pooch>=1.7",
        "protobuf",
        "py3langid>=0.4",
        "pyarrow>=16",
        "regex>=2022.10.31",
        "rich>=13.0",
        "safetensors>=0.4.3",
        "sentencepiece",
        "seqeval>=1.2",
        "spacy>=3.8",
        "tokenizers>=0.22.1,<1",
        "torch>=2.13",
        "tqdm>=4.64",
        "transformers>=5.0",
        "typer>=0.16",
        "xlsxwriter>=3.0",
        # What AllenNLP itself imports.
        "base58",
        "cached-path>=1.6",
        "dill",
        "h5py",
        "jsonnet>=0.20",
        "lmdb",
        "nltk",
        "scikit-learn",
        "scipy",
        "tensorboardX",
        "termcolor",
    ],
    extras_require=EXTRAS,
    entry_points={
        "console_scripts": [
            "allennlp = allennlp.__main__:run",
            "astral = astral_allennlp.cli.main:run",
        ],
        "spacy_factories": ["astral = astral_allennlp.deploy.spacy._factory:make_component"],
    },
    cmdclass={"build_py": BuildWithHost},
)
