from fablewire.shared.api.turns import *
