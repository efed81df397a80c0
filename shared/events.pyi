from fablewire.shared.api.events import *
