from pathlib import Path

from benchmarks.questions import outcomes

for file in sorted(Path(__file__).parent.glob("*.toml")):
    found = list(outcomes(file.stem))
    print(f"{file.stem}: {sum(each.is_right for each in found)} of {len(found)} read rightly")
    for each in found:
        if not each.is_right:
            print(f"  {each.question}\n    right {each.right}\n    read  {each.read}")
