"""Git, the boot check and an app's judge, behind the interfaces `Repository` and `AppJudging` of `engine/gate.py`."""
