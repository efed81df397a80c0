from fablewire.shared.api.context import *
