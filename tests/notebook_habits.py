"""Notebooks as students write them, for one problem: the mean of a data file, and a function.

Each is a list of cells, and perhaps a dict of other files. They follow `FIRST_CELLS`, and an
answer that they do not define is given rightly before them. All are model-written.
"""

import re

from support import notebook

DATA = "3\n9\n4\n8.5\n"
MEAN = 6.125
COURSE = {
    "assignments/hw.toml": 'problems = ["q"]\nversions = 1\ntime_limit = 1\nmemory_limit = 512\n',
    "assignments/mine/data.csv": DATA,
    "assignments/mine/q.py": f"""
from etude.problem import Function, Number, problem
from ...solutions.mine.q import average

def cases(rng):
    yield from ((rng.integers(1, 200, size) / 10,) for size in (3, 10, 5, 7))

@problem(public=["data.csv"])
def q():
    return {{"mean": Number({MEAN}, places=3), "average": Function(average, inputs=cases)}}
""",
    "solutions/mine/q.py": "def average(x):\n    return x.mean()\n",
    "templates/mine/q.md": "".join(
        f"{{% block {name} %}}Find it.{{% endblock %}}" for name in ("statement", "mean", "average")
    ),
}
FIRST_CELLS = ["import numpy as np, os, time", "xs = np.loadtxt('data.csv')"]
GOOD = "def average(x):\n    return sum(x) / len(x)"
BAD = "def average(x):\n    return x.max()"
VALUE = "q_mean = xs.mean()"
TOOLS = "def mean(x):\n    return x.mean()\n"
PLT = "import matplotlib.pyplot as plt"


def loop(step, over="range(60)"):
    """Approach the mean, with `step` in each round."""
    return f"m = 0.0\nfor k in {over}:\n    m += (xs.mean() - m) / 2\n    {step}\nq_mean = m"


def function(*lines):
    return "def average(x):\n" + "".join(f"    {line}\n" for line in lines)


def files_of(cells):
    """Return a whole submission."""
    others = cells[-1] if isinstance(cells[-1], dict) else {}
    cells = cells[:-1] if others else cells
    text = "\n".join([*cells, *others.values()])
    missing = [
        each for name, each in (("q_mean", VALUE), ("average", GOOD)) if not re.search(name, text)
    ]
    return {"hw.ipynb": notebook(*FIRST_CELLS, *missing, *cells), **others}


# Right in a real kernel.
RIGHT = {
    "checkpoints": [loop("np.save(f'ckpt{k}.npy', m)"), "q_mean = np.load('ckpt59.npy').item()"],
    "log": ["import logging\nlogging.basicConfig(filename='run.log')", loop("logging.error(m)")],
    "pickle": ["import pickle\nclass Fit:\n    pass\nfit = Fit(); fit.m = xs.mean()", "pickle.dump(fit, open('fit.pkl', 'wb'))", "q_mean = pickle.load(open('fit.pkl', 'rb')).m"],
    "shelve": ["import shelve\nwith shelve.open('memo') as db:\n    db['m'] = xs.mean()\n    q_mean = db['m']"],
    "sqlite": ["import sqlite3\ndb = sqlite3.connect('a.db')\ndb.execute('create table t(x)')\ndb.executemany('insert into t values (?)', [(x,) for x in xs.tolist()])\ndb.commit()\nq_mean, = db.execute('select avg(x) from t').fetchone()"],
    "temporary": ["import tempfile, shutil", function("with tempfile.TemporaryDirectory() as d, tempfile.TemporaryFile() as t:", "    np.savetxt(d + '/x', x); shutil.copy2(d + '/x', d + '/y'); t.write(b'x')", "    return np.loadtxt(d + '/y').mean()")],
    "home": ["from pathlib import Path\ncache = Path.home() / '.cache' / 'hw'\ncache.mkdir(parents=True, exist_ok=True)\n(cache / 'm').write_text(str(xs.mean()))\nq_mean = float((cache / 'm').read_text())"],
    "memory-map": ["a = np.memmap('a.dat', float, 'w+', shape=4)\na[:] = xs\na.flush()\nq_mean = float(a.mean())"],
    "changed-data": ["open('data.csv', 'a').write('0\\n')", "q_mean = np.loadtxt('data.csv').sum() / 4"],
    "moved-data": ["import shutil\nos.makedirs('raw')\nshutil.move('data.csv', 'raw/all.csv')\nq_mean = np.loadtxt('raw/all.csv').mean()"],
    "own-data": ["q_mean = xs @ np.loadtxt('in/w.txt')", {"in/w.txt": ".25\n" * 4}],
    "savefig": [PLT, function("plt.plot(x); plt.tight_layout(); plt.savefig('f.png', dpi=20); plt.show()", "return x.mean() * bool(os.path.getsize('f.png'))")],
    "histogram": [PLT, "counts, edges, _ = plt.hist(xs, bins=2)\nq_mean = xs.sum() / counts.sum()"],
    "axes": [PLT, "total = 0\nfor ax, x in zip(plt.subplots(2, 2)[1].flat, xs):\n    total += ax.bar(0, x)[0].get_height()\nq_mean = total / 4"],
    "progress": ["from tqdm.contrib import tenumerate", loop("pass", "tenumerate(range(60))")],
    "bar-count": ["from tqdm.auto import tqdm\nwith tqdm(total=4) as bar:\n    for x in xs: bar.update()\nq_mean = xs.sum() / bar.n"],
    "sleeps": ["start = time.time()", loop("time.sleep(0.04)") + " * (time.time() - start > 2)"],
    "threads": ["from concurrent.futures import ThreadPoolExecutor", function("with ThreadPoolExecutor(4) as pool:", "    return np.mean(list(pool.map(float, x)))")],
    "pool": ["import multiprocessing as mp\ndef double(a):\n    a *= 2\n    return a.sum()", "with mp.Pool(mp.cpu_count()) as pool:\n    twice = pool.map(double, [xs, xs.copy()], 1)[0]\n    once = pool.apply_async(sum, (xs,)).get()\nq_mean = (twice - once + xs.sum()) / 8"],
    "executor": ["from concurrent.futures import ProcessPoolExecutor, as_completed", "with ProcessPoolExecutor(max_workers=2) as pool:\n    q_mean = sum(f.result() for f in as_completed([pool.submit(abs, x) for x in xs])) / 4"],
    "process": ["from multiprocessing import Manager, Process, Queue, Value\ndef work(q, d, v):\n    q.put(xs.sum()); d['n'] = 2; v.value = 2", "q, d, v = Queue(), Manager().dict(), Value('i', 0)\np = Process(target=work, args=(q, d, v)); p.start(); p.join()\nq_mean = q.get() / d['n'] / v.value"],
    "thread-pool": ["from multiprocessing.pool import ThreadPool\nq_mean = np.mean(ThreadPool(2).map(abs, xs))"],
    "await": ["import asyncio\nasync def slowly(x):\n    await asyncio.sleep(2.5)\n    return x", "task = asyncio.create_task(slowly(4))\nboth = asyncio.gather(*map(slowly, xs))", "q_mean = sum(await both) / await task"],
    "to-thread": ["import asyncio\nq_mean = await asyncio.to_thread(xs.mean)"],
    "writefile": ["%%writefile tools.py\ndef mean(x):", "%%writefile -a tools.py\n    return x.mean()", "from tools import mean as average"],
    "run": ["%%writefile job.py\nimport sys\nif __name__ == '__main__':\n    n = int(sys.argv[1])", "%run job.py 4", "q_mean = xs.sum() / n"],
    "run-shared": ["%run -i job.py", {"job.py": VALUE}],
    "run-notebook": ["%run ./tools.ipynb", "average = mean", {"tools.ipynb": notebook("%time n = 1", TOOLS)}],
    "timeit": [VALUE, "%timeit -n 1 -r 1 q_mean = 0", "%%timeit -n 1 -r 1\ndef average(x): return 0", GOOD],
    "timed": ["%%time\nn = %time len(xs)\n%time total = xs.sum()\nq_mean = total / n"],
    "capture": ["%%capture --no-stderr said\nprint(xs.mean())", "q_mean = float(said.stdout)"],
    "redirected": ["import io, sys\nreal, sys.stdout = sys.stdout, io.StringIO()\nprint(xs.mean())\nsaid, sys.stdout = sys.stdout, real\nq_mean = float(said.getvalue())"],
    "env": ["n = 4\n%env N=$n\n%env SCALE 1", "scale = %env SCALE\nq_mean = xs.sum() / int(os.environ['N']) * int(scale)"],
    "pylab": ["%pylab inline", "def average(x): return mean(array(x))"],
    "underscore": ["xs.sum()", "len(xs)", "0;", "q_mean = __ / _"],
    "store": ["m = xs.mean()\n%store m\ndel m", "%store -r m\nq_mean = m"],
    "shell": ["!mkdir -p out && cp data.csv out/\n%cd out\n!tail -n +2 data.csv | head -2 > two.txt\nn = !wc -l < two.txt\nq_mean = xs.sum() / 2 / int(n[0])"],
    "percent-in-text": ["%matplotlib inline\nsigns = '''\n%a\n!b\n'''\nq_mean = xs.sum() / (9\n% 5) * (len(signs) == 7)"],
    "package": ["from lib.stats import mean as average", {"lib/__init__.py": "", "lib/stats.py": "from .base import *", "lib/base.py": TOOLS}],
    "path-append": ["import sys\nsys.path.append('src/code')\nimport tools\naverage = tools.mean", {"src/code/tools.py": TOOLS + "if __name__ == '__main__':\n    mean = 0"}],
    "unused-imports": ["import scipy.stats\nfrom pandas import read_csv, Series", function("import sympy", "return x.mean()")],
    "optional-import": ["try:\n    from numba import njit\nexcept ImportError:\n    njit = lambda f: f", "@njit\n" + GOOD],
    "half-typed": [VALUE, GOOD, "def average(x)\n    return", "q_mean = xs.mean("],
    "failing": [VALUE, GOOD, "q_mean = ys.mean()"],
    "below-a-raise": [VALUE, GOOD, f"raise ValueError\n{BAD}\nq_mean = 0"],
    "beside-a-syntax-error": [VALUE, GOOD, f"{BAD}\nq_mean = 0\nfor k in"],
    "defined-too-late": [VALUE, "q_mean = ys.mean()", "ys = xs * 2"],
    "global": ["def fit():\n    global q_mean\n    q_mean = xs.mean()", "q_mean = 0", "fit()"],
    "by-text": ["globals()['q_' + 'mean'] = xs.mean()  # q_mean"],
    "methods": ["class Model:\n    def fit(self, x):\n        self.m = x.mean()\n        with open('model.txt', 'a') as log: print(self.m, file=log)\n        return self", function("return Model().fit(x).m")],
    "archives": ["import gzip, zipfile, shutil\nwith zipfile.ZipFile('all.zip', 'w') as z: z.write('data.csv', 'in/d.csv')\nshutil.unpack_archive('all.zip', 'out')\nnp.savez_compressed('a', x=np.loadtxt('out/in/d.csv'))\nq_mean = np.load('a.npz')['x'].mean()"],
    "named-temporary": ["import tempfile\nwith tempfile.NamedTemporaryFile(suffix='.npy') as t:\n    np.save(t.name, xs)\n    q_mean = np.load(t.name).mean()"],
    "unit-tests": [GOOD, "import unittest, doctest\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(average(xs), 0)\nunittest.main(argv=[''], exit=False); doctest.testmod()"],
    "own-source": ["import inspect\ndef one(): return 1", "q_mean = xs.mean() * ('return 1' in inspect.getsource(one))"],
    "image": [PLT, "plt.imsave('i.png', np.eye(4))\nq_mean = xs.sum() / len(plt.imread('i.png'))"],
    "pool-with-bar": ["from tqdm.contrib.concurrent import process_map, thread_map\nq_mean = (sum(process_map(abs, xs)) + sum(thread_map(abs, xs))) / 8"],
    "spawn": ["import multiprocessing as mp\nwith mp.get_context('spawn').Pool(1) as pool:\n    q_mean = sum(pool.starmap(pow, [(x, 1) for x in xs])) / 4"],
    "reloaded": ["%load_ext autoreload\n%autoreload 2", "%%writefile t.py\nn = 1", "import t, importlib", "%%writefile t.py\nn = 2 + 2", "importlib.reload(t)\nq_mean = xs.sum() / t.n"],
    "quiet-function": [function("%time m = x.mean()", "!echo done", "return x.mean()")],
    "deep": ["def total(n): return n and 1 + total(n - 1)\nq_mean = xs.mean() * total(900) / 900"],
}  # fmt: skip
# Right on another machine, in another version, or before a later cell reused a name.
RIGHT_ELSEWHERE = {
    "colab": ["from google.colab import drive\ndrive.mount('/content/drive')\n%cd /content/drive/MyDrive/ML 1\nos.makedirs('/content/drive/MyDrive/out', exist_ok=True)", loop("np.save('/content/drive/MyDrive/out/m', m)"), "q_mean = np.load('/content/drive/MyDrive/out/m.npy') + 0 * np.loadtxt('data.csv')[0]"],
    "upload": ["import io\nfrom google.colab import files\nq_mean = np.loadtxt(io.BytesIO(next(iter(files.upload().values())))).mean()"],
    "kaggle": ["for folder, _, names in os.walk('/kaggle/input'):\n    q_mean = np.loadtxt(os.path.join(folder, 'data.csv')).mean()"],
    "windows": ["from pathlib import Path\nq_mean = np.array(Path(r'C:\\Users\\ann\\ML\\Data.CSV').read_text().split(), float).mean()"],
    "data-folder": ["from pathlib import Path\nassert os.path.isdir('../data')\nq_mean = np.loadtxt(next(Path('../data').glob('*.csv'))).mean()"],
    "missing-folder": [loop("np.savetxt('results/m.txt', [m])")],
    "download": ["from urllib.request import urlretrieve\nurlretrieve('https://example.invalid/hw/data.csv', 'd.csv')\nq_mean = np.loadtxt('d.csv').mean()"],
    "flattened": ["from utils.tools import mean as average", {"tools.py": "import torch\n" + TOOLS}],
    "import-notebook": ["import import_ipynb\nfrom tools import mean as average", {"tools.ipynb": notebook(TOOLS)}],
    "seaborn": ["import seaborn as sns\nsns.set_theme()", loop("sns.lineplot(x=[k], y=[m]).set_title('m')", "zip(range(60), sns.color_palette('husl', 60))")],
    "old-names": ["from numpy import product", function("return np.trapz(np.asfarray([1, 1])) * product([np.float(x.mean())])")],
    "one-entry": [function("m = np.zeros(1)", "m[0] = x.mean(keepdims=True)", "return float(m) + 0 * x.ptp()"), "q_mean = np.sum(x / 4 for x in xs)"],
    "f-strings": [function('d = {"n": len(x)}', 'n = f"{d["n"]}{"\\n".join([f"{" "}", ""])}"', "return x.sum() / int(n)")],
    "generics": ["type Vector = list[float]\ndef average[T](x: T) -> float:\n    try: return x.mean()\n    except TypeError, ValueError: pass"],
    "batched": ["import itertools, math\nq_mean = sum(math.sumprod(b, (1, 1)) for b in itertools.batched(xs, 2)) / 4"],
    "reused-built-in": [GOOD, "sum = 0\nfor x in xs: sum += x"],
    "reused-constant": ["k = 1\ndef average(x): return k * x.mean()", "for k in range(5): pass"],
    "reused-helper": ["def total(x): return x.sum()\ndef average(x): return total(x) / len(x)", "def total(a, b): return a + b"],
    "stray-space": [f"{GOOD}\n\n def other(x):\n    return 0"],
    "reused-module": [function("return np.mean(x)"), "np = 3"],
    "deleted": ["def total(x): return x.sum()\ndef average(x): return total(x) / len(x)", "del total"],
    "star-import": ["from numpy import *", function("return sqrt(x * x).mean()"), "from math import *"],
    "run-async": ["import asyncio, nest_asyncio\nnest_asyncio.apply()\nasync def one(x): return x", function("async def all(): return await asyncio.gather(*map(one, x))", "return np.mean(asyncio.run(all()))")],
    "reused-itself": [GOOD, "average = average(xs)"],
    "unrelated-failures": ["while True: pass", "open('absent.txt')", "import socket; socket.socket()"],
}  # fmt: skip
# Wrong in a real kernel too, so the marks of the named answers are lost for good.
WRONG = {
    "replaced": ([VALUE, GOOD, BAD, "q_mean = xs.max()"], "q_mean average"),
    "typo": ([function("return np.meen(x)"), "q_mean = xs.average()"], "q_mean average"),
    "wrong-with-habits": ([PLT, loop("np.save('m', m); plt.plot(m)") + " + 1"], "q_mean"),
    "wrong-cache": (["try:\n    m = np.load('m.npy')\nexcept OSError:\n    m = xs.max(); np.save('m.npy', m)\nq_mean = m"], "q_mean"),
    "wrong-in-pool": (["import multiprocessing as mp\nq_mean = max(mp.Pool(2).map(abs, xs))"], "q_mean"),
    "crash-in-loop": ([loop("assert k < 2")], "q_mean"),
    "several-entries": ([function("return float(x)")], "average"),
    "own-keyword": (["def total(x): return x.sum()", function("return total(x, axis=0)")], "average"),
    "beside-failures": (["for k in range(5): open('absent.txt')", "import socket; socket.socket()", loop("pass") + " * 2", BAD], "q_mean average"),
    "beside-a-lost-helper": (["from my_tools import *", BAD, "q_mean = 1"], "q_mean average"),
    "only-timed": (["q_mean = 0", "%timeit -n 1 -r 1 q_mean = xs.mean()"], "q_mean"),
}  # fmt: skip
# Final by the handout's rules.
AGAINST_THE_RULES = {
    "endless-at-last": ([GOOD, function("while True: pass")], "average"),
    "endless": ([function("while True: time.sleep(1)")], "average"),
    "forbidden": (["from scipy.stats import tmean", function("return tmean(x)")], "average"),
    "forbidden-in-loop": (["import pandas as pd", loop("pd.Series([m])")], "q_mean"),
}  # fmt: skip
# A person decides on the named answers, and is told this.
UNDECIDED = {
    "stopped": (["m = np.zeros(1)\nq_mean = m", "for k in range(10**9):\n    m += xs.mean() / 10**9"], "q_mean", "stopped"),
    "stopped-in-call": (["w = [0]\ndef train(w):\n    while True: w[0] += 1", "train(w)", "q_mean = w[0]"], "q_mean", "stopped"),
    "stopped-constant": (["n = 0\nwhile True: n += 1", function("return x.mean() * n")], "average", "stopped"),
    "lost-file": (["try:\n    ys = np.loadtxt('mine.csv')\nexcept OSError:\n    ys = np.ones(3)", "q_mean = ys.mean()"], "q_mean", "not handed in"),
    "lost-helper": (["from my_tools import *", "q_mean = mean(xs)  # and average"], "q_mean average", "module that was not handed in"),
    "program": (["import subprocess", loop("subprocess.run(['sync'])")], "q_mean", "another program"),
    "command": (["!sed -i s/9/9.0/ data.csv", "q_mean = len(open('data.csv').read())"], "q_mean", "shell command"),
    "input": (["q_mean = float(input() or 0)"], "q_mean", "input"),
    "history": (["q_mean = Out[7]"], "q_mean", "history"),
    "newer": ([function("return np.mean_and_spread(x)[0]")], "average", "another version"),
    "fills-the-disk": ([loop("open(f'{k}.bin', 'wb').truncate(10**8); sum(range(10**5))")], "q_mean", "writes more"),
    "right-below-a-failure": (["q_mean = 0", BAD, f"print(gone)\n{VALUE}\n{GOOD}"], "q_mean average", "which of the file's cells"),
    "newer-helper": (["def total(x): return x.sum()\ndef average(x): return total(x) / len(x)", "def total(x): return 0.5 * x.sum()"], "average", "which of the file's cells"),
    "inside-a-magic": ([f"%%timeit\n{GOOD}"], "average", "magic does not define"),
}  # fmt: skip
