from fablewire.shared.domain.changes import *
